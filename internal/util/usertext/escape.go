package usertext

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Escape makes s safe to show on one line. Control characters, marks that change the direction of
// text, and bytes that are not UTF-8 become Go escapes. Dropping them instead would make the
// keys "a" and "a\x00" look like one key.
func Escape(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if char := s[:size]; strconv.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(char)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(char), `"`))
		}
		s = s[size:]
	}
	return b.String()
}
