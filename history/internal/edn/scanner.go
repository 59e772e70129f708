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

	firstBuffer = 256 << 10
)

// ErrCut says that the input ends inside a value.
var ErrCut = errors.New("the input ends inside a value")

// errMore says that the buffer ends inside a value.
var errMore = errors.New("more input is needed")

// Scanner reads the top-level values of an input. If the first is a vector or a list, it reads that
// one's items instead.
type Scanner struct {
	in       io.Reader
	maxBytes int
	buf      []byte
	ended    bool
	// start is where the current value begins in buf, and at where the next may.
	start, at int
	// lines counts those before buf.
	lines int
	tape  []node
	// begun says that something was read, and closer what ends the collection around all values.
	begun  bool
	closer byte
	// err stops the descent. failedAt is its place in buf.
	err      error
	failedAt int
}

// NewScanner returns a scanner that refuses a value of more than maxBytes.
func NewScanner(in io.Reader, maxBytes int) *Scanner {
	return &Scanner{in: in, maxBytes: maxBytes, buf: make([]byte, 0, firstBuffer)}
}

// Line returns the line on which the current value begins.
func (s *Scanner) Line() int { return s.lineAt(s.start) }

func (s *Scanner) lineAt(at int) int { return s.lines + 1 + bytes.Count(s.buf[:at], []byte("\n")) }

// Next returns the next value, or io.EOF, or ErrCut. Other errors name their line.
func (s *Scanner) Next() (Value, error) {
	for {
		s.tape, s.err = s.tape[:0], nil
		s.start = s.skipSpace(s.at)
		end := s.top(s.start)
		switch {
		case s.err == nil && len(s.tape) > 0:
			s.at = end
			return Value{s, 0}, nil
		case s.err == nil:
			s.at = end
		case !errors.Is(s.err, errMore):
			return Value{}, s.located()
		case s.ended && s.start == len(s.buf) && s.closer == 0:
			return Value{}, io.EOF
		case s.ended:
			return Value{}, s.unclosed(ErrCut)
		default:
			if err := s.fill(); err != nil {
				return Value{}, err
			}
		}
	}
}

// top reads a top-level value, or something that gives none.
func (s *Scanner) top(at int) int {
	switch {
	case at == len(s.buf):
		return s.fail(at, errMore)
	case !s.begun && (s.buf[at] == '[' || s.buf[at] == '('):
		s.begun, s.closer = true, closerOf(s.buf[at])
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

func (s *Scanner) located() error {
	if line, began := s.lineAt(s.failedAt), s.Line(); line != began {
		return fmt.Errorf("line %d: %w, in the value that begins on line %d", line, s.err, began)
	}
	return fmt.Errorf("line %d: %w", s.Line(), s.err)
}

// unclosed tells a value that lacks its end, and so has swallowed those after it, from one that is
// cut off or too long. Only a top-level map begins at the left margin.
func (s *Scanner) unclosed(otherwise error) error {
	if regexp.MustCompile(`\n(#[\w.$/-]+)?\{:`).Match(s.buf[s.start:]) {
		return fmt.Errorf("line %d: syntax error: a bracket or a string is not closed", s.Line())
	}
	return otherwise
}

// fill drops what has been read, and reads on. It fills the buffer whole, so that a long value is
// parsed again only as often as the buffer doubles.
func (s *Scanner) fill() error {
	keep := s.at
	if s.start < len(s.buf) {
		keep = s.start
	} else if line := bytes.LastIndexByte(s.buf, '\n') + 1; line > keep {
		keep = line // the last line may be a comment that goes on
	}
	if len(s.buf)-keep >= s.maxBytes {
		return s.unclosed(fmt.Errorf("line %d: a value is longer than the limit of %d MiB", s.lineAt(keep), s.maxBytes>>20))
	}
	s.lines = s.lineAt(keep) - 1
	into := s.buf[:0]
	if len(s.buf)-keep > cap(s.buf)/2 {
		into = make([]byte, 0, min(2*cap(s.buf), s.maxBytes))
	}
	s.buf, s.at = append(into, s.buf[keep:]...), 0
	n, err := io.ReadFull(s.in, s.buf[len(s.buf):cap(s.buf)])
	s.buf = s.buf[:len(s.buf)+n]
	if s.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); s.ended {
		return nil
	}
	return err
}
