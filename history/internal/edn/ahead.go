package edn

import (
	"bytes"
	"io"
)

// pagesAhead is how far the scanner's goroutine may be ahead of its reader.
const pagesAhead = 4

// page is a stretch of the input, and the values that end in it.
type page struct {
	buf  []byte
	tape []node
	// roots holds each top-level value's place in tape, and where it begins in buf.
	roots [][2]int32
	// lines counts those before buf.
	lines int
	// end, if set, follows the values. endLine is its line.
	end     error
	endLine int
}

func (p *page) lineAt(at int) int { return p.lines + 1 + bytes.Count(p.buf[:at], []byte("\n")) }

// Reader gives the top-level values of an input, which a goroutine scans ahead. If the first is a
// vector or a list, it gives that one's items instead.
type Reader struct {
	full, free chan *page
	stop       chan struct{}
	current    *page
	// next counts the calls of Next that the current page has answered.
	next int
}

// NewReader returns a reader that refuses a value of more than maxBytes.
func NewReader(in io.Reader, maxBytes int) *Reader {
	r := &Reader{
		full: make(chan *page, pagesAhead), free: make(chan *page, pagesAhead),
		stop: make(chan struct{}), current: new(page),
	}
	for range pagesAhead - 2 {
		r.free <- new(page)
	}
	s := &scanner{in: in, maxBytes: maxBytes, page: new(page), to: r}
	go s.scan()
	return r
}

// Next returns the next value, or io.EOF, or ErrCut. Other errors name their line.
func (r *Reader) Next() (Value, error) {
	for r.next >= len(r.current.roots) {
		if r.current.end != nil {
			r.next = len(r.current.roots) + 1
			return Value{}, r.current.end
		}
		r.free <- r.current
		r.current = <-r.full
		r.next = 0
	}
	r.next++
	return r.current.value(r.current.roots[r.next-1][0]), nil
}

// Line returns the line on which the current value begins.
func (r *Reader) Line() int {
	if r.next > len(r.current.roots) {
		return r.current.endLine
	}
	return r.current.lineAt(int(r.current.roots[r.next-1][1]))
}

// Close has the goroutine end, once a read that is under way has.
func (r *Reader) Close() { close(r.stop) }
