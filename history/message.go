package history

import (
	"fmt"
	"slices"
	"strings"
)

// clip returns the start of a piece of input, fit to stand in a message.
func clip(text []byte) string { return clipTo(text, 60) }

func clipTo(text []byte, size int) string {
	suffix := ""
	if len(text) > size {
		text, suffix = text[:size], "..."
	}
	return strings.Map(func(r rune) rune { return max(r, ' ') }, string(text)) + suffix
}

// unknownWord returns an error that offers the valid word nearest to a wrong one.
func unknownWord(what string, word []byte, valid []string) error {
	wrong := clip(word)
	distance := func(w string) int { return editDistance(strings.ToLower(wrong), w) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= 2 {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, wrong, nearest)
	}
	return fmt.Errorf("unknown %s %q; use one of %s", what, wrong, strings.Join(valid, ", "))
}

func editDistance(a, b string) int {
	costs := make([]int, len(b)+1)
	for j := range costs {
		costs[j] = j
	}
	for i := range len(a) {
		diagonal := costs[0]
		costs[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j]+1, costs[j+1]+1)
		}
	}
	return costs[len(b)]
}
