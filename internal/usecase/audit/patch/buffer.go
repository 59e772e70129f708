package patch

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// buffer is a file's text under edit. It remembers where each character came from, so a diff needs no search, and
// bytes that are not valid text survive.
type buffer struct {
	original []byte
	// wide is the byte order of a file in UTF-16, and otherwise nil.
	wide binary.AppendByteOrder
	// head and tail count the original's bytes that are no text: byte-order marks, and DOS's end of file.
	head, tail int
	runes      []rune
	// from holds each rune's bytes in the original. A new rune has none.
	from []span
}

// span is a half-open range.
type span struct{ start, end int }

func (s span) empty() bool { return s.start == s.end }

func newBuffer(content []byte) *buffer {
	b := &buffer{original: content}
	next := utf8.DecodeRune
	if bytes.HasPrefix(content, []byte{0xff, 0xfe}) {
		b.wide, next = binary.LittleEndian, utf16Decoder(binary.LittleEndian)
	} else if bytes.HasPrefix(content, []byte{0xfe, 0xff}) {
		b.wide, next = binary.BigEndian, utf16Decoder(binary.BigEndian)
	}
	for at := 0; at < len(content); {
		r, size := next(content[at:])
		if r == '\ufeff' && at == b.head {
			b.head += size
		} else {
			b.runes = append(b.runes, r)
			b.from = append(b.from, span{at, at + size})
		}
		at += size
	}
	for last := len(b.runes) - 1; last >= 0 && b.runes[last] == '\x1a'; last-- {
		b.tail = len(content) - b.from[last].start
		b.runes, b.from = b.runes[:last], b.from[:last]
	}
	return b
}

func utf16Decoder(order binary.ByteOrder) func([]byte) (rune, int) {
	return func(data []byte) (rune, int) {
		if len(data) < 2 {
			return utf8.RuneError, len(data)
		}
		first := rune(order.Uint16(data))
		if len(data) >= 4 {
			if r := utf16.DecodeRune(first, rune(order.Uint16(data[2:]))); r != utf8.RuneError {
				return r, 4
			}
		}
		return first, 2
	}
}

// normalized returns the text as the parsers see it.
func (b *buffer) normalized() string { return usertext.Decode([]byte(string(b.runes))) }

// line is the range of one line's runes, and the start of the next. The last line may have no line end.
type line struct {
	span
	next int
}

func (l line) ended() bool { return l.next > l.end }

func (b *buffer) lines() (all []line) {
	for start := 0; start < len(b.runes); {
		end := start
		for end < len(b.runes) && b.runes[end] != '\n' && b.runes[end] != '\r' {
			end++
		}
		next := min(end+1, len(b.runes))
		if next < len(b.runes) && b.runes[end] == '\r' && b.runes[next] == '\n' {
			next++
		}
		all = append(all, line{span{start, end}, next})
		start = next
	}
	return all
}

func (b *buffer) slice(s span) string { return string(b.runes[s.start:s.end]) }

// match returns the part of a range that a pattern matches at its start. It is empty if there is no match.
func (b *buffer) match(pattern *regexp.Regexp, in span) span {
	return span{in.start, in.start + utf8.RuneCountInString(pattern.FindString(b.slice(in)))}
}

func (b *buffer) replace(s span, text string) {
	runes := []rune(text)
	b.runes = slices.Replace(b.runes, s.start, s.end, runes...)
	b.from = slices.Replace(b.from, s.start, s.end, make([]span, len(runes))...)
}

// insertLines puts lines after the first n, with the line end that the file has there.
func (b *buffer) insertLines(n int, added ...string) {
	lines := b.lines()
	at, ending := 0, "\n"
	for i, l := range lines {
		if i < n {
			at = l.next
		}
		if l.ended() && (i < n || i == 0) {
			ending = b.slice(span{l.end, l.next})
		}
	}
	text := strings.Join(added, ending) + ending
	if n > 0 && !lines[n-1].ended() {
		text = ending + text
	}
	b.replace(span{at, at}, text)
}

// piece is a part of the edited file: a range of the original, or else new bytes.
type piece struct {
	kept  span
	added []byte
}

func (b *buffer) pieces() (all []piece) {
	add := func(p piece) {
		last := len(all) - 1
		switch {
		case p.kept.empty() && len(p.added) == 0:
		case last >= 0 && p.added != nil && all[last].added != nil:
			all[last].added = append(all[last].added, p.added...)
		case last >= 0 && p.added == nil && all[last].added == nil && all[last].kept.end == p.kept.start:
			all[last].kept.end = p.kept.end
		default:
			all = append(all, p)
		}
	}
	add(piece{kept: span{0, b.head}})
	for i, from := range b.from {
		if from.empty() {
			add(piece{added: b.encode(b.runes[i])})
		} else {
			add(piece{kept: from})
		}
	}
	add(piece{kept: span{len(b.original) - b.tail, len(b.original)}})
	return all
}

func (b *buffer) encode(r rune) (data []byte) {
	if b.wide == nil {
		return utf8.AppendRune(nil, r)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		data = b.wide.AppendUint16(data, unit)
	}
	return data
}

func (b *buffer) bytes() (data []byte) {
	for _, p := range b.pieces() {
		data = append(data, b.original[p.kept.start:p.kept.end]...)
		data = append(data, p.added...)
	}
	return data
}
