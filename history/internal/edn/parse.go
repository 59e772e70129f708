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

func (s *scanner) fail(at int, err error) int {
	if s.err == nil {
		s.err = err
		s.failedAt = at
	}
	return len(s.buf)
}

func (s *scanner) syntax(at int, format string, args ...any) int {
	return s.fail(at, fmt.Errorf("syntax error: "+format, args...))
}

func (s *scanner) skipSpace(at int) int {
	for buf := s.buf; at < len(buf); at++ {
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

func (s *scanner) push(kind Kind, start, end int, number int64) int {
	at := len(s.tape)
	if at == cap(s.tape) {
		if at-s.root >= maxNodes {
			return s.fail(start, fmt.Errorf("a value has more than the limit of %d parts", maxNodes))
		}
		s.tape = slices.Grow(s.tape, at+1)
	}
	s.tape = s.tape[:at+1]
	s.tape[at].set(kind, start, end, at+1, number)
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
func (s *scanner) form(at, depth int) int {
	if depth > maxDepth {
		return s.fail(at, fmt.Errorf("values are nested deeper than the limit of %d", maxDepth))
	}
	switch c := s.buf[at]; c {
	case '[', '(':
		return s.collection(Sequence, at, at, depth)
	case '{':
		return s.collection(Map, at, at, depth)
	case '"':
		return s.string(at, at)
	case '#':
		return s.dispatch(at, depth)
	case '^':
		return s.value(s.discard(at+1, depth), depth+1)
	case '\\':
		return s.atom(at, at+2)
	default:
		if classes[c] != inAtom {
			return s.syntax(at, "%q stands where a value should", c)
		}
		return s.atom(at, at+1)
	}
}

// value reads forms until one gives a value.
func (s *scanner) value(at, depth int) int {
	for before := len(s.tape); s.err == nil && len(s.tape) == before; {
		at = s.skipSpace(at)
		if at == len(s.buf) {
			return s.fail(at, errMore)
		}
		at = s.form(at, depth)
	}
	return at
}

func (s *scanner) discard(at, depth int) int {
	before := len(s.tape)
	at = s.value(at, depth+1)
	s.tape = s.tape[:before]
	return at
}

func (s *scanner) collection(kind Kind, start, at, depth int) int {
	self := len(s.tape)
	closer := closerOf(s.buf[at])
	items := int64(0)
	for at = s.push(kind, start, at+1, 0); ; {
		at = s.skipSpace(at)
		if at == len(s.buf) {
			return s.fail(at, errMore)
		}
		if s.buf[at] == closer {
			break
		}
		before := len(s.tape)
		at = s.form(at, depth+1)
		if len(s.tape) > before {
			items++
		}
	}
	if kind == Map && items%2 == 1 {
		return s.fail(at, errors.New("syntax error: a map has a key with no value"))
	}
	n := &s.tape[self]
	n.number = items
	n.end = int32(at + 1)
	n.next = int32(len(s.tape))
	return at + 1
}

func (s *scanner) string(start, quote int) int {
	for at := quote + 1; at < len(s.buf); at++ {
		switch s.buf[at] {
		case '"':
			return s.push(String, start, at+1, 0)
		case '\\':
			at++
		}
	}
	return s.fail(start, errMore)
}

// atomEnd fails at the end of the buffer, where an atom may go on.
func (s *scanner) atomEnd(at int) int {
	for buf := s.buf; at < len(buf); at++ {
		if classes[buf[at]] != inAtom {
			return at
		}
	}
	return s.fail(len(s.buf), errMore)
}

func (s *scanner) atom(start, at int) int {
	end := s.atomEnd(at)
	text := s.buf[start:end]
	if first := text[0]; first-'0' > 9 && first != '-' && first != '+' {
		return s.push(Atom, start, end, 0)
	}
	number, err := strconv.ParseInt(string(bytes.TrimSuffix(text[:min(len(text), 32)], []byte("N"))), 10, 64)
	if err != nil || len(text) > 32 {
		return s.push(Atom, start, end, 0)
	}
	return s.push(Int, start, end, number)
}

// dispatch reads what begins with a number sign.
func (s *scanner) dispatch(at, depth int) int {
	if at+1 == len(s.buf) {
		return s.fail(at, errMore)
	}
	c := s.buf[at+1]
	switch {
	case c == '{':
		return s.collection(Sequence, at, at+1, depth)
	case c == '"':
		return s.string(at, at+1)
	case c == '_':
		return s.discard(at+2, depth)
	case c == '#', c == '\'': // ##Inf, #'var
		return s.atom(at, at+2)
	case c == '<': // how Clojure once printed a Java object
		return s.unreadable(at)
	case classes[c] != inAtom:
		return s.syntax(at, "# is followed by %q", c)
	}
	return s.value(s.atomEnd(at+1), depth+1)
}

func (s *scanner) unreadable(start int) int {
	for at, open := start+1, 0; at < len(s.buf); at++ {
		switch s.buf[at] {
		case '<':
			open++
		case '>':
			open--
			if open == 0 {
				return s.push(Atom, start, at+1, 0)
			}
		}
	}
	return s.fail(start, errMore)
}
