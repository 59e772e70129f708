package shell

import (
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/ordeal-harness/ordeal/internal/secret"
)

// Ordeal returns `ordeal COMMAND PATH FLAGS...`. Unless workdir is empty, the line goes there first,
// since a scenario's programs are found from the working directory. A relative path still counts from
// the place where the line is typed.
func Ordeal(workdir, command, path string, flags ...string) string {
	var cd, target string
	if workdir != "" {
		cd = "cd " + shellescape.Quote(notAFlag(workdir)) + " && "
	}
	switch {
	case workdir == "" || filepath.IsAbs(path):
		target = shellescape.Quote(notAFlag(path))
	case path == ".":
		target = `"$OLDPWD"`
	default:
		target = `"$OLDPWD"/` + shellescape.Quote(path)
	}
	return strings.TrimSuffix(cd+"ordeal "+command+" "+target+" "+shellescape.QuoteCommand(flags), " ")
}

// In returns a line that runs a scenario's program in a directory. The shell fills in the variables
// that argv names, and stops at one that is not set.
func In(dir string, argv []string) string {
	line := "cd " + shellescape.Quote(dir) + " &&"
	for _, word := range secret.Arguments(argv) {
		line += " "
		for i, part := range word.Split() {
			if i%2 == 1 {
				line += `"${` + part + `?}"`
			} else if part != "" || word.Value == "" {
				line += shellescape.Quote(part)
			}
		}
	}
	return line
}

func notAFlag(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
