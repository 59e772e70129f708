package usertext

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text as UTF-8, with no byte-order mark and with \n for every line ending.
//
// A file is UTF-8, unless a byte-order mark says UTF-16. Nothing is guessed: bytes that are not UTF-8 become U+FFFD,
// so an ISO 8859-1 accent in a comment changes nothing, and any other wide encoding yields NUL characters, which
// the parsers reject.
func Decode(data []byte) string {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8BOM.NewDecoder())
	decoded, _, _ := transform.Bytes(decoder, data) // These decoders replace bad input, and never fail.
	text := strings.TrimRight(string(decoded), dosEndOfFile)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// dosEndOfFile is what Windows' `copy` still appends to a file.
const dosEndOfFile = "\x1a"
