package plain

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode returns a file as UTF-8 with no byte-order mark and with \n for every line ending. Bytes
// that are not text become U+FFFD.
func Decode(data []byte) string {
	decoded, err := encodingOf(data).NewDecoder().Bytes(data)
	if err != nil {
		decoded = bytes.ToValidUTF8(data, []byte("\ufffd"))
	}
	text := strings.TrimLeft(string(decoded), "\ufeff")
	text = strings.TrimRight(text, "\x1a") // The end-of-file mark of DOS, which `copy` still appends.
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// encodingOf follows YAML 1.2, section 5.2: without a mark, the zero bytes of the first character tell.
func encodingOf(data []byte) encoding.Encoding {
	opens := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case len(data) < 2:
		return unicode.UTF8
	case opens("\x00\x00"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case opens("\xff\xfe\x00\x00"), bytes.HasPrefix(data[1:], []byte{0, 0, 0}):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case opens("\xfe\xff"), data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case opens("\xff\xfe"), data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF8
}
