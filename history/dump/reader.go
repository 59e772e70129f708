package dump

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ordeal-harness/ordeal/history/internal/input"
)

// chunkSize is small enough for a chunk and its records to stay in a core's cache.
const chunkSize = 256 << 10

// Reader cuts a dump into chunks of whole records.
type Reader struct {
	in *input.Input
	// rest was read, and belongs to the next chunk.
	rest  []byte
	ended bool
}

// NewReader reads a dump that is plain, gzip or zstd, with or without a byte order mark.
func NewReader(r io.Reader) (*Reader, error) {
	in, err := input.New(r)
	return &Reader{in: in}, err
}

// Cut reports, after the end, whether a compressed stream ended early.
func (r *Reader) Cut() bool { return r.in.Cut() }

// Next returns the next chunk, in buffer if that is large enough, or io.EOF. Only the last may lack its line feed.
func (r *Reader) Next(buffer []byte) ([]byte, error) {
	chunk := append(buffer[:0], r.rest...)
	r.rest = r.rest[:0]
	for !r.ended {
		if len(chunk) > input.MaxLine {
			return nil, fmt.Errorf("a record is longer than the limit of %d MiB", input.MaxLine>>20)
		}
		var err error
		if chunk, err = r.fill(chunk); err != nil {
			return nil, err
		}
		if end := endOfRecords(chunk); end > 0 && !r.ended {
			r.rest = append(r.rest, chunk[end:]...)
			return chunk[:end], nil
		}
	}
	if len(chunk) == 0 {
		return nil, io.EOF
	}
	return chunk, nil
}

// fill appends to a chunk, and at least doubles it, so that a long record is searched only a few times.
func (r *Reader) fill(chunk []byte) ([]byte, error) {
	had := len(chunk)
	chunk = append(chunk, make([]byte, max(chunkSize, had))...)
	n, err := io.ReadFull(r.in, chunk[had:])
	r.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if r.ended {
		err = nil
	}
	return chunk[:had+n], err
}

// endOfRecords returns the length of the part of a text that surely holds whole records. The console consumer's last
// is not among them, since its value may go on in further lines.
func endOfRecords(text []byte) int {
	whole := bytes.LastIndexByte(text, '\n') + 1
	for end := whole; end > 0; {
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		switch line := text[start:end]; {
		case isConsole(line):
			return start
		case bytes.HasPrefix(line, []byte(`{"topic":`)):
			return whole
		}
		end = start
	}
	return whole
}
