package secret

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Text is one string that a program is given.
type Text struct {
	Value string
	// Name is the variable or the flag whose value this is, if there is one.
	Name string
	// Script says that a shell reads the text, so that ${NAME} is the shell's to fill in.
	Script bool
}

var (
	// reference matches ${secret:NAME}, ${NAME}, and $${NAME}, which stands for the plain text ${NAME}.
	reference  = regexp.MustCompile(`\$\{secret:([A-Z_][A-Z0-9_]*)\}|\$?\$\{([A-Z_][A-Z0-9_]*)\}`)
	scriptFlag = regexp.MustCompile(`^-[a-z]{0,3}c$`)
	shells     = strings.Fields("sh bash dash ash ksh zsh fish su runuser")
)

// Arguments describes a program's name and arguments.
func Arguments(argv []string) []Text {
	texts := make([]Text, len(argv))
	var shell, remote bool
	for i, word := range argv {
		before := argv[max(i-1, 0)]
		// -c alone may name a file, as in [app, -c, "${CONFIG}"]. An image's arguments lack their shell.
		afterFlag, spaced := i > 0 && scriptFlag.MatchString(before), strings.ContainsAny(word, " \t\n")
		script := remote || shell && spaced || afterFlag && (shell || spaced || i == 1)
		texts[i] = Text{Value: word, Script: script}
		if i > 0 && strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !strings.HasPrefix(word, "--") {
			texts[i].Name = before
		}
		shell, remote = shell || slices.Contains(shells, filepath.Base(word)), remote || filepath.Base(word) == "ssh"
	}
	return texts
}

// fill returns the text with the value of each variable that it names. marked is true for ${secret:NAME}.
func (t Text) fill(value func(name string, marked bool) string) string {
	return reference.ReplaceAllStringFunc(t.Value, func(found string) string {
		switch names := reference.FindStringSubmatch(found); {
		case names[1] != "":
			return value(names[1], true)
		case t.Script:
			return found
		case strings.HasPrefix(found, "$$"):
			return found[1:]
		default:
			return value(names[2], false)
		}
	})
}

// Split returns the text's plain parts, with the name of a variable between each two.
func (t Text) Split() []string {
	const edge = "\x00" // no program can be given one
	t.Value = strings.ReplaceAll(t.Value, edge, "")
	return strings.Split(t.fill(func(name string, _ bool) string { return edge + name + edge }), edge)
}

// Variables describes the NAME=VALUE pairs of an environment.
func Variables(env []string) []Text {
	texts := make([]Text, len(env))
	for i, pair := range env {
		texts[i].Name, texts[i].Value, _ = strings.Cut(pair, "=")
	}
	return texts
}
