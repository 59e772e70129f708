package scenarios

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// maxName is in bytes. It leaves room, in a folder's name of 255, for what a run adds.
const maxName = 100

func validateName(name string) error {
	safe := safeName(name)
	switch {
	case name == "" || name == safe:
		return nil
	case len(name) > maxName:
		return keyerr.Errorf("name", "is longer than %d bytes, the limit; shorten it", maxName)
	default:
		return keyerr.Errorf("name", "%s cannot be part of a folder's name; use letters and digits, "+
			"with spaces, dots, hyphens or underscores between them, such as %q", spelling.Quote(name), safe)
	}
}

// nameOfFile never fails: a file is not wrong for being called "keyed (copy).yaml".
func nameOfFile(file string) string {
	base := filepath.Base(file)
	return safeName(strings.TrimSuffix(base, filepath.Ext(base)))
}

// safeName returns the nearest thing to name that every file system takes, and that is neither a
// path, a hidden file nor a flag.
func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune(" ._", r) {
			return r
		}
		return '-'
	}, name)
	name = strings.ToValidUTF8(name[:min(len(name), maxName)], "")
	return cmp.Or(strings.Trim(name, " .-"), "scenario")
}
