package edn

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// The classes of bytes.
const (
	inAtom = iota
	space
	delimiter
)

var classes = func() (table [256]uint8) {
	for c := range byte(' ') {
		table[c] = delimiter
	}
	for _, c := range " \t\r\n\f," {
		table[c] = space
	}
	for _, c := range `()[]{}";\` {
		table[c] = delimiter
	}
	return table
}()

func closerOf(opener byte) byte {
	if opener == '(' {
		return ')'
	}
	return opener + 2 // ] and }
}

// Each function here takes a place in the buffer, and returns the place after what it read.

func (r *Reader) fail(at int, err error) int {
	if r.err == nil {
		r.err = err
		r.failedAt = at
	}
	return len(r.buf)
}

func (r *Reader) syntax(at int, format string, args ...any) int {
	return r.fail(at, fmt.Errorf("syntax error: "+format, args...))
}

func (r *Reader) skipSpace(at int) int {
	for buf := r.buf; at < len(buf); at++ {
		if classes[buf[at]] == space {
			continue
		}
		if buf[at] != ';' {
			break
		}
		for at < len(buf)-1 && buf[at] != '\n' && buf[at] != '\r' {
			at++
		}
	}
	return at
}

func (r *Reader) push(kind Kind, start, end int, number int64) int {
	at := len(r.tape)
	if at == cap(r.tape) {
		if at >= maxNodes {
			return r.fail(start, fmt.Errorf("a value has more than the limit of %d parts", maxNodes))
		}
		r.tape = slices.Grow(r.tape, at+1)
	}
	r.tape = r.tape[:at+1]
	r.tape[at].set(kind, start, end, at+1, number)
	return end
}

// set writes in place. Building a node and copying it stalls on its one-byte field.
func (n *node) set(kind Kind, start, end, next int, number int64) {
	n.number = number
	n.start = int32(start)
	n.end = int32(end)
	n.next = int32(next)
	n.kind = kind
}

// form reads one value onto the tape, or one that is discarded. at is on its first byte.
func (r *Reader) form(at, depth int) int {
	if depth > maxDepth {
		return r.fail(at, fmt.Errorf("values are nested deeper than the limit of %d", maxDepth))
	}
	switch c := r.buf[at]; c {
	case '[', '(':
		return r.collection(Sequence, at, at, depth)
	case '{':
		return r.collection(Map, at, at, depth)
	case '"':
		return r.string(at, at)
	case '#':
		return r.dispatch(at, depth)
	case '^':
		return r.value(r.discard(at+1, depth), depth+1)
	case '\\':
		return r.atom(at, at+2)
	default:
		if classes[c] != inAtom {
			return r.syntax(at, "%q stands where a value should", c)
		}
		return r.atom(at, at+1)
	}
}

// value reads forms until one gives a value.
func (r *Reader) value(at, depth int) int {
	for before := len(r.tape); r.err == nil && len(r.tape) == before; {
		at = r.skipSpace(at)
		if at == len(r.buf) {
			return r.fail(at, errMore)
		}
		at = r.form(at, depth)
	}
	return at
}

func (r *Reader) discard(at, depth int) int {
	before := len(r.tape)
	at = r.value(at, depth+1)
	r.tape = r.tape[:before]
	return at
}

func (r *Reader) collection(kind Kind, start, at, depth int) int {
	self := len(r.tape)
	closer := closerOf(r.buf[at])
	items := int64(0)
	for at = r.push(kind, start, at+1, 0); ; {
		at = r.skipSpace(at)
		if at == len(r.buf) {
			return r.fail(at, errMore)
		}
		if r.buf[at] == closer {
			break
		}
		before := len(r.tape)
		at = r.form(at, depth+1)
		if len(r.tape) > before {
			items++
		}
	}
	if kind == Map && items%2 == 1 {
		return r.fail(at, errors.New("syntax error: a map has a key with no value"))
	}
	n := &r.tape[self]
	n.number = items
	n.end = int32(at + 1)
	n.next = int32(len(r.tape))
	return at + 1
}

func (r *Reader) string(start, quote int) int {
	for at := quote + 1; at < len(r.buf); at++ {
		switch r.buf[at] {
		case '"':
			return r.push(String, start, at+1, 0)
		case '\\':
			at++
		}
	}
	return r.fail(start, errMore)
}

// atomEnd fails at the end of the buffer, where an atom may go on.
func (r *Reader) atomEnd(at int) int {
	for buf := r.buf; at < len(buf); at++ {
		if classes[buf[at]] != inAtom {
			return at
		}
	}
	return r.fail(len(r.buf), errMore)
}

func (r *Reader) atom(start, at int) int {
	end := r.atomEnd(at)
	text := r.buf[start:end]
	if first := text[0]; first-'0' > 9 && first != '-' && first != '+' {
		return r.push(Atom, start, end, 0)
	}
	number, err := strconv.ParseInt(string(bytes.TrimSuffix(text[:min(len(text), 32)], []byte("N"))), 10, 64)
	if err != nil || len(text) > 32 {
		return r.push(Atom, start, end, 0)
	}
	return r.push(Int, start, end, number)
}

// dispatch reads what begins with a number sign.
func (r *Reader) dispatch(at, depth int) int {
	if at+1 == len(r.buf) {
		return r.fail(at, errMore)
	}
	c := r.buf[at+1]
	switch {
	case c == '{':
		return r.collection(Sequence, at, at+1, depth)
	case c == '"':
		return r.string(at, at+1)
	case c == '_':
		return r.discard(at+2, depth)
	case c == '#', c == '\'': // ##Inf, #'var
		return r.atom(at, at+2)
	case c == '<': // how Clojure once printed a Java object
		return r.unreadable(at)
	case classes[c] != inAtom:
		return r.syntax(at, "# is followed by %q", c)
	}
	return r.value(r.atomEnd(at+1), depth+1)
}

func (r *Reader) unreadable(start int) int {
	for at, open := start+1, 0; at < len(r.buf); at++ {
		switch r.buf[at] {
		case '<':
			open++
		case '>':
			open--
			if open == 0 {
				return r.push(Atom, start, at+1, 0)
			}
		}
	}
	return r.fail(start, errMore)
}
