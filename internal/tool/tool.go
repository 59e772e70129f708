// Package tool runs a program of this machine, such as Maven.
package tool

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// credentials matches the user and password of a URL, which Maven prints when a mirror fails.
const credentials = `://[^/@\s]+@`

// Run returns what the program printed. Its error quotes the start of that.
func Run(ctx context.Context, tool string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, tool, args...).CombinedOutput()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		said := strings.Join(lines[:min(len(lines), 6)], "\n    ")
		return "", fmt.Errorf("%s failed (%w):\n    %s", tool, err, regexp.MustCompile(credentials).ReplaceAllString(said, "://"))
	}
	return string(out), nil
}
