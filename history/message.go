package history

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/history/internal/input"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// unknownWord returns an error that offers the valid word nearest to a wrong one.
func unknownWord(what string, word []byte, valid []string) error {
	return fmt.Errorf("unknown %s %q; %s", what, input.Clip(word), spelling.Hint(input.Clip(word), valid))
}
