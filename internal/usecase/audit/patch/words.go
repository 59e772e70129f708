package patch

import (
	"regexp"
	"strings"
)

// words is a set of those that are known to be no secret.
type words map[string]bool

// split returns the words of a name, a value or a line. A comment's # is a word, and so never a public one.
func split(text string) []string {
	const separators = " \t\r\n\ufeff" + `.,:=-_"'[]{}\`
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// placeholderName matches the start of a placeholder, which names a variable and is not its value.
var placeholderName = regexp.MustCompile(`\$\{[\w.-]+`)

func (w words) add(texts ...string) {
	for _, text := range texts {
		for _, word := range split(text) {
			w[word] = true
		}
	}
}

// cover reports whether a line has only public words.
func (w words) cover(line string) bool {
	for _, word := range split(placeholderName.ReplaceAllString(line, "")) {
		if !w[word] && word != export {
			return false
		}
	}
	return true
}
