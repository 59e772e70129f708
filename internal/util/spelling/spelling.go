package spelling

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	// maxQuoted is how many characters of the user's text a message repeats.
	maxQuoted = 80
	// maxListed is the longest list of names that a message spells out.
	maxListed = 30
)

// Find returns the name that is word in any letter case, as names spells it.
func Find(word string, names []string) (string, bool) {
	for _, name := range names {
		if strings.EqualFold(name, word) {
			return name, true
		}
	}
	return "", false
}

// Nearest returns the name most like word, and whether it is like enough to be what was meant.
// Of equally near names the first wins.
func Nearest(word string, names []string) (best string, likely bool) {
	word = normalize(clip(word))
	least := 0.0
	for i, name := range names {
		if d := distance(word, normalize(name)); i == 0 || d < least {
			best, least = name, d
		}
	}
	return best, len(names) > 0 && least <= 0.5
}

// Typo returns the name that word misspells: with other separators between its words, or a letter or
// two changed. Any other word is taken to mean something else.
func Typo(word string, names []string) (meant string, found bool) {
	word = normalize(clip(word))
	least := min(len(word)/3, 2) + 1
	for _, name := range names {
		d := levenshtein.ComputeDistance(word, normalize(name))
		if d == 2 && slices.Equal(sortedLetters(word), sortedLetters(normalize(name))) {
			d = 1 // two letters have changed places
		}
		if d < least {
			meant, least = name, d
		}
	}
	return meant, meant != ""
}

func sortedLetters(word string) []string { return slices.Sorted(strings.SplitSeq(word, "")) }

// Hint ends a message about a word that is not among names.
func Hint(word string, names []string) string {
	best, likely := Nearest(word, names)
	switch {
	case len(names) == 0:
		return "none is valid here"
	case likely:
		return fmt.Sprintf("did you mean %q?", best)
	case len(names) > maxListed:
		return fmt.Sprintf("the nearest valid name is %q", best)
	}
	return fmt.Sprintf("the nearest valid name is %q, of %s", best, strings.Join(names, ", "))
}

// Quote makes the user's text fit for a message: short, and with no control characters.
func Quote(text string) string { return fmt.Sprintf("%q", clip(text)) }

// distance runs from 0 for equal words to 1 for words with nothing in common. A word that is part
// of the other is near however much is missing: "coordinator" means "group-coordinator".
func distance(a, b string) float64 {
	longer := max(utf8.RuneCountInString(a), utf8.RuneCountInString(b), 1)
	d := float64(levenshtein.ComputeDistance(a, b)) / float64(longer)
	if min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a)) {
		return d / 2
	}
	return d
}

// normalize drops letter case and the separators between words, so that "linger_ms" is "linger.ms".
func normalize(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(s))
}

func clip(s string) string {
	if r := []rune(s); len(r) > maxQuoted {
		return string(r[:maxQuoted]) + "..."
	}
	return s
}
