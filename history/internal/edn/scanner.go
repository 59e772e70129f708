package edn

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const (
	// The limits on one top-level value.
	maxDepth = 512
	maxNodes = 4 << 20

	// firstBuffer is small enough that a page's tape stays in the processor's cache.
	firstBuffer = 32 << 10
	// largePage is the bytes or nodes beyond which the scanner does not run ahead, to bound its memory.
	largePage = 1 << 20
)

// ErrCut says that the input ends inside a value.
var ErrCut = errors.New("the input ends inside a value")

// errMore says that the buffer ends inside a value.
var errMore = errors.New("more input is needed")

// scanner fills pages for a Reader.
type scanner struct {
	in       io.Reader
	maxBytes int
	to       *Reader
	*page
	ended bool
	// start is where the current value begins in buf, and at where the next may.
	start, at int
	// root is where the current value begins in tape.
	root int
	// begun says that something was read, and closer what ends the collection around all values.
	begun  bool
	closer byte
	// err stops the descent. failedAt is its place in buf.
	err      error
	failedAt int
}

// scan goes on until an error, which the last page carries.
func (s *scanner) scan() {
	for s.end == nil {
		s.root = len(s.tape)
		s.start = s.skipSpace(s.at)
		s.err = nil
		end := s.top(s.start)
		switch {
		case s.err == nil:
			s.at = end
			if len(s.tape) > s.root {
				s.roots = append(s.roots, [2]int32{int32(s.root), int32(s.start)})
			}
			if len(s.tape) > largePage {
				s.start = s.at
				s.end = s.fill()
			}
		case !errors.Is(s.err, errMore):
			s.end = s.located()
		case s.ended && s.start == len(s.buf) && s.closer == 0:
			s.end = io.EOF
		case s.ended:
			s.end = s.unclosed(ErrCut)
		default:
			s.tape = s.tape[:s.root]
			s.end = s.fill()
		}
	}
	s.endLine = s.lineAt(s.start)
	s.to.full <- s.page // it has room for every page
}

// top reads a top-level value, or something that gives none.
func (s *scanner) top(at int) int {
	switch {
	case at == len(s.buf):
		return s.fail(at, errMore)
	case !s.begun && (s.buf[at] == '[' || s.buf[at] == '('):
		s.begun = true
		s.closer = closerOf(s.buf[at])
		return at + 1
	case s.buf[at] == s.closer && s.closer != 0:
		s.closer = 0
		return at + 1
	}
	if s.buf[at] == '{' {
		if end := s.plainMap(at); end > 0 {
			return end
		}
	}
	at = s.form(at, 0)
	s.begun = s.begun || s.err == nil
	return at
}

func (s *scanner) located() error {
	if line, began := s.lineAt(s.failedAt), s.lineAt(s.start); line != began {
		return fmt.Errorf("line %d: %w, in the value that begins on line %d", line, s.err, began)
	}
	return fmt.Errorf("line %d: %w", s.lineAt(s.start), s.err)
}

// unclosed tells a value that lacks its end, and so has swallowed those after it, from one that is
// cut off or too long. Only a top-level map begins at the left margin.
func (s *scanner) unclosed(otherwise error) error {
	if regexp.MustCompile(`\n(#[\w.$/-]+)?\{:`).Match(s.buf[s.start:]) {
		return fmt.Errorf("line %d: syntax error: a bracket or a string is not closed", s.lineAt(s.start))
	}
	return otherwise
}

// fill hands over what has been read, and reads on. It fills the buffer whole, so that a long value is
// parsed again only as often as the buffer doubles.
func (s *scanner) fill() error {
	keep := s.at
	if s.start < len(s.buf) {
		keep = s.start
	} else if line := bytes.LastIndexAny(s.buf, "\n\r") + 1; line > keep {
		keep = line // the last line may be a comment that goes on
	}
	if len(s.buf)-keep >= s.maxBytes {
		return s.unclosed(fmt.Errorf("line %d: a value is longer than the limit of %d MiB",
			s.lineAt(keep), s.maxBytes>>20))
	}
	old := s.page
	lines := s.lineAt(keep) - 1
	if len(old.roots) > 0 {
		select {
		case s.page = <-s.to.free:
		case <-s.to.stop:
			return io.ErrClosedPipe
		}
	}
	into := s.buf[:0]
	size := min(max(firstBuffer, 2*(len(old.buf)-keep)), s.maxBytes)
	if cap(into) < size || cap(into) > 4*size { // only the page of a long value stays large
		into = make([]byte, 0, size)
		s.tape = nil
	}
	s.buf = append(into, old.buf[keep:]...)
	s.tape = s.tape[:0]
	s.roots = s.roots[:0]
	s.lines = lines
	s.start = 0
	s.at = 0
	if s.page != old {
		s.handOver(old)
	}
	n, err := io.ReadFull(s.in, s.buf[len(s.buf):cap(s.buf)])
	s.buf = s.buf[:len(s.buf)+n]
	s.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if s.ended {
		return nil
	}
	return err
}

// handOver gives the reader a page. It waits for a large one to come back, and drops it.
func (s *scanner) handOver(p *page) {
	large := cap(p.buf) > largePage || cap(p.tape) > largePage
	s.to.full <- p
	var back []*page
	for large {
		select {
		case freed := <-s.to.free:
			back = append(back, new(page))
			large = freed != p
		case <-s.to.stop:
			return
		}
	}
	for _, freed := range back {
		s.to.free <- freed
	}
}
