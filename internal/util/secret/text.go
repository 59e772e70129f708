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
	// earlier is the words of the command line before this one.
	earlier string
}

const spaces = " \t\n"

var (
	scriptFlag = regexp.MustCompile(`^-[a-z]{0,3}c$`)
	shells     = strings.Fields("sh bash dash ash ksh zsh fish su runuser")
)

// Arguments describes a program's name and arguments.
func Arguments(argv []string) []Text {
	texts := make([]Text, len(argv))
	var shell, remote bool
	line := strings.Join(argv, " ")
	at := 0
	for i, word := range argv {
		before := argv[max(i-1, 0)]
		// -c alone may name a file, as in [app, -c, "${CONFIG}"]. An image's arguments lack their shell.
		afterFlag := i > 0 && scriptFlag.MatchString(before)
		spaced := strings.ContainsAny(word, spaces)
		script := remote || shell && spaced || afterFlag && (shell || spaced || i == 1)
		texts[i] = Text{Value: word, Script: script, earlier: line[:at]}
		at += len(word) + 1
		if i > 0 && strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !strings.HasPrefix(word, "--") {
			texts[i].Name = before
		} else if i > 1 && argv[i-2] == "set" && isSecret(before) && !strings.ContainsAny(before, "= ") {
			texts[i].Name = "--" + before // as in `aws configure set NAME VALUE`
		}
		// A password that begins with a dash must not give its text to the next word's variable.
		if texts[i].Name != "" && isSecret(texts[i-1].Name) {
			texts[i].Name = ""
			if isSecret(before) {
				texts[i].Name = "--secret"
			}
		}
		shell = shell || slices.Contains(shells, filepath.Base(word))
		remote = remote || filepath.Base(word) == "ssh"
	}
	return texts
}

// Variables describes the NAME=VALUE pairs of an environment.
func Variables(env []string) []Text {
	texts := make([]Text, len(env))
	for i, pair := range env {
		texts[i].Name, texts[i].Value, _ = strings.Cut(pair, "=")
	}
	return texts
}
