package history

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// clip returns the start of a piece of input, safe to put in a message.
func clip(text []byte) string { return clipTo(text, 60) }

func clipTo(text []byte, size int) string {
	suffix := ""
	if len(text) > size {
		text = text[:size]
		suffix = "..."
	}
	return strings.Map(func(r rune) rune { return max(r, ' ') }, string(text)) + suffix
}

// unknownWord returns an error that offers the valid word nearest to a wrong one.
func unknownWord(what string, word []byte, valid []string) error {
	return fmt.Errorf("unknown %s %q; %s", what, clip(word), spelling.Hint(clip(word), valid))
}
