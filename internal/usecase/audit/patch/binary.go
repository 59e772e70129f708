package patch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

const (
	// A delta's instruction copies at most maxCopy bytes, or adds at most maxAdd.
	maxCopy = 0xffff
	maxAdd  = 0x7f
	// copyInstruction is followed by four bytes of offset and two of size.
	copyInstruction = 0b1011_1111

	base85Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	// lineLengths holds the letter that begins a line of 1 byte, of 2 bytes, and so on.
	lineLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// summary says what a binary patch does, in lines that Git passes over.
func (f *file) summary(name string) string {
	text := "# This part is binary, so that it shows nothing else of " + name + ":\n"
	for _, e := range f.made {
		what := "set " + e.Name + "=" + e.Value
		if e.Value == "" {
			what = "take out " + e.Name
		}
		text += "#   " + usertext.Escape(what) + "\n"
	}
	return text
}

// binaryDiff returns a patch whose only text from either version is what the edits added. So it has no reverse.
func (f *file) binaryDiff() string {
	before, after := f.text.original, f.content()
	delta := binary.AppendUvarint(nil, uint64(len(before)))
	delta = binary.AppendUvarint(delta, uint64(len(after)))
	for _, p := range f.text.pieces() {
		for at := p.kept.start; at < p.kept.end; at += maxCopy {
			delta = append(delta, copyInstruction)
			delta = binary.LittleEndian.AppendUint32(delta, uint32(at))
			delta = binary.LittleEndian.AppendUint16(delta, uint16(min(p.kept.end-at, maxCopy)))
		}
		for added := range slices.Chunk(p.added, maxAdd) {
			delta = append(delta, byte(len(added)))
			delta = append(delta, added...)
		}
	}
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(delta) // A buffer takes everything.
	_ = w.Close()
	return fmt.Sprintf("index %x..%x\nGIT binary patch\ndelta %d\n%s\n",
		blobID(before), blobID(after), len(delta), base85Lines(deflated.Bytes()))
}

func blobID(content []byte) [sha1.Size]byte {
	return sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))
}

// base85Lines is Ascii85 with Git's digits, in whole groups, and with no short form for zeros.
func base85Lines(data []byte) string {
	var out strings.Builder
	for l := range slices.Chunk(data, len(lineLengths)) {
		out.WriteByte(lineLengths[len(l)-1])
		padded := slices.Concat(l, make([]byte, -len(l)&3))
		digits := make([]byte, ascii85.MaxEncodedLen(len(padded)))
		digits = digits[:ascii85.Encode(digits, padded)]
		for _, digit := range bytes.ReplaceAll(digits, []byte("z"), []byte("!!!!!")) {
			out.WriteByte(base85Digits[digit-'!'])
		}
		out.WriteByte('\n')
	}
	return out.String()
}
