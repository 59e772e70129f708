package shell

import (
	"cmp"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/ordeal-harness/ordeal/internal/util/secret"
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

// OrdealIn returns `ordeal ARGS...`. Unless workdir is empty, the line goes there first, and paths count from there.
func OrdealIn(workdir string, args ...string) string {
	line := "ordeal " + shellescape.QuoteCommand(args)
	if workdir == "" {
		return line
	}
	return "cd " + shellescape.Quote(notAFlag(workdir)) + " && " + line
}

// GitApply returns the line that applies, in workdir, a patch that is where the line is typed.
func GitApply(workdir, patch string) string {
	return "git -C " + shellescape.Quote(workdir) + ` apply "$PWD"/` + shellescape.Quote(patch)
}

// In returns a line that runs a scenario's program in a directory. The shell fills in the variables
// that argv names, and stops at one that is not set.
func In(dir string, argv []string) string {
	line := "cd " + shellescape.Quote(dir) + " &&"
	for _, word := range secret.Arguments(argv) {
		line += " " + cmp.Or(spell(word.Parts(), shellescape.Quote), "''")
	}
	return line
}

var inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")

func spell(parts []secret.Part, quote func(string) string) (word string) {
	for _, part := range parts {
		switch {
		case part.Operator != "":
			// Single quotes are plain text in a default that stands in double quotes.
			value := spell(part.Default, func(text string) string { return `"` + inDoubleQuotes.Replace(text) + `"` })
			word += `"${` + part.Name + part.Operator + value + `}"`
		case part.Name != "":
			word += `"${` + part.Name + `?}"`
		case part.Plain != "":
			word += quote(part.Plain)
		}
	}
	return word
}

func notAFlag(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
