package buildtool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// credentials matches the user and password of a URL, which Maven prints when a mirror fails.
var credentials = regexp.MustCompile(`://[^/@\s]+@`)

// Run returns what the program printed. Its error quotes the start of that.
func Run(ctx context.Context, tool string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, tool, args...)
	// A driver is a module of its own, which needs no C compiler.
	command.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	command.WaitDelay = time.Second
	out, err := command.CombinedOutput()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "go: downloading") })
		start := strings.Join(lines[:min(len(lines), 6)], "\n    ")
		return "", fmt.Errorf("%s failed (%w):\n    %s", tool, err, credentials.ReplaceAllString(start, "://"))
	}
	return string(out), nil
}
