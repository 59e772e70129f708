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

	firstBuffer = 128 << 10
)

// ErrCut says that the input ends inside a value.
var ErrCut = errors.New("the input ends inside a value")

// errMore says that the buffer ends inside a value.
var errMore = errors.New("more input is needed")

// Reader gives the top-level values of an input. If the first is a vector or a list, it gives that
// one's items instead.
type Reader struct {
	in       io.Reader
	maxBytes int
	ended    bool
	// buf is a stretch of the input, and lines counts those before it.
	buf   []byte
	lines int
	// start is where the current value begins in buf, and at where the next may.
	start, at int
	// tape holds the current value.
	tape []node
	// begun says that something was read, and closer what ends the collection around all values.
	begun  bool
	closer byte
	// err stops the descent. failedAt is its place in buf.
	err      error
	failedAt int
}

// NewReader returns a reader that refuses a value of more than maxBytes.
func NewReader(in io.Reader, maxBytes int) *Reader { return &Reader{in: in, maxBytes: maxBytes} }

// Next returns the next value, or io.EOF, or ErrCut. Other errors name their line.
func (r *Reader) Next() (Value, error) {
	for {
		r.tape = r.tape[:0]
		r.start = r.skipSpace(r.at)
		r.err = nil
		end := r.top(r.start)
		switch {
		case r.err == nil:
			r.at = end
			if len(r.tape) > 0 {
				return r.valueAt(0), nil
			}
		case !errors.Is(r.err, errMore):
			return Value{}, r.located()
		case r.ended && r.start == len(r.buf) && r.closer == 0:
			return Value{}, io.EOF
		case r.ended:
			return Value{}, r.unclosed(ErrCut)
		default:
			if err := r.fill(); err != nil {
				return Value{}, err
			}
		}
	}
}

// Ahead returns the input from the next value on, as far as it is buffered, which may be not at all.
func (r *Reader) Ahead() []byte {
	r.start = r.skipSpace(r.at)
	return r.buf[r.start:]
}

// Skip passes over a value of that size, which the caller has read from Ahead.
func (r *Reader) Skip(size int) {
	r.at = r.start + size
	r.begun = true
}

// Line returns the line on which the current value begins.
func (r *Reader) Line() int { return r.lineAt(r.start) }

func (r *Reader) lineAt(at int) int { return r.lines + 1 + bytes.Count(r.buf[:at], []byte("\n")) }

// top reads a top-level value, or something that gives none.
func (r *Reader) top(at int) int {
	switch {
	case at == len(r.buf):
		return r.fail(at, errMore)
	case !r.begun && (r.buf[at] == '[' || r.buf[at] == '('):
		r.begun = true
		r.closer = closerOf(r.buf[at])
		return at + 1
	case r.buf[at] == r.closer && r.closer != 0:
		r.closer = 0
		return at + 1
	}
	at = r.form(at, 0)
	r.begun = r.begun || r.err == nil
	return at
}

func (r *Reader) located() error {
	if line, began := r.lineAt(r.failedAt), r.lineAt(r.start); line != began {
		return fmt.Errorf("line %d: %w, in the value that begins on line %d", line, r.err, began)
	}
	return fmt.Errorf("line %d: %w", r.lineAt(r.start), r.err)
}

// unclosed tells a value that lacks its end, and so has swallowed those after it, from one that is
// cut off or too long. Only a top-level map begins at the left margin.
func (r *Reader) unclosed(otherwise error) error {
	if regexp.MustCompile(`\n(#[\w.$/-]+)?\{:`).Match(r.buf[r.start:]) {
		return fmt.Errorf("line %d: syntax error: a bracket or a string is not closed", r.lineAt(r.start))
	}
	return otherwise
}

// fill drops what has been read, and reads on. It fills the buffer whole, so that a long value is
// parsed again only as often as the buffer doubles.
func (r *Reader) fill() error {
	keep := r.at
	if r.start < len(r.buf) {
		keep = r.start
	} else if line := bytes.LastIndexAny(r.buf, "\n\r") + 1; line > keep {
		keep = line // the last line may be a comment that goes on
	}
	if len(r.buf)-keep >= r.maxBytes {
		return r.unclosed(fmt.Errorf("line %d: a value is longer than the limit of %d MiB",
			r.lineAt(keep), r.maxBytes>>20))
	}
	r.lines = r.lineAt(keep) - 1
	into := r.buf[:0]
	size := min(max(firstBuffer, 2*(len(r.buf)-keep)), r.maxBytes)
	if cap(into) < size || cap(into) > 4*size { // it stays large only for a long value
		into = make([]byte, 0, size)
		r.tape = nil
	}
	r.buf = append(into, r.buf[keep:]...)
	r.start = 0
	r.at = 0
	n, err := io.ReadFull(r.in, r.buf[len(r.buf):cap(r.buf)])
	r.buf = r.buf[:len(r.buf)+n]
	r.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if r.ended {
		return nil
	}
	return err
}
