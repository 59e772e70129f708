package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits. A compressed input may unpack to freeBytes, and beyond that to maxRatio times the
// compressed bytes read so far. Events are bounded in the same way, since a few bytes of text
// can make an event that costs its reader far more.
const (
	freeBytes        = 128 << 20
	maxRatio         = 200
	maxUnpacked      = 16 << 30
	freeEvents       = 2 << 20
	maxEventsPerByte = 4
	maxZstdWindow    = 128 << 20

	// HeadSize is how much of an input Head shows.
	HeadSize = 256 << 10
)

// Input is the plain content of one file or stream.
type Input struct {
	*bufio.Reader
	unpacker *unpacker // nil if the input is not compressed
}

// New returns the content of r: decompressed, and as UTF-8 if it has a byte order mark.
func New(r io.Reader) (*Input, error) {
	in := &Input{Reader: bufio.NewReaderSize(&stickyReader{r: r}, HeadSize)}
	if start, _ := in.Peek(4); isGzip(start) || isZstd(start) {
		u, err := newUnpacker(in.Reader, isGzip(start))
		if err != nil {
			return nil, err
		}
		in.unpacker = u
		in.Reader = bufio.NewReaderSize(&stickyReader{r: u}, HeadSize)
	}
	// No byte order mark begins below 0xEF. Skipping the decoder spares plain input three copies of each byte.
	if start, _ := in.Peek(1); len(start) > 0 && start[0] >= 0xEF {
		in.Reader = bufio.NewReaderSize(transform.NewReader(in.Reader, unicode.BOMOverride(transform.Nop)), HeadSize)
	}
	return in, nil
}

// Head returns up to HeadSize bytes without consuming them.
func (in *Input) Head() ([]byte, error) {
	head, err := in.Peek(HeadSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// Cut reports, after the end, whether the compressed stream ended early.
func (in *Input) Cut() bool { return in.unpacker != nil && in.unpacker.cut.Load() }

// CheckEvents returns an error if inputs, together, are compressed and too small for so many events.
// It may be called during a read.
func CheckEvents(events int64, inputs ...*Input) error {
	var packed int64
	for _, in := range inputs {
		if in.unpacker == nil {
			return nil
		}
		packed += in.unpacker.packed.n.Load()
	}
	if events > freeEvents+maxEventsPerByte*packed {
		return fmt.Errorf("%d compressed bytes hold %d events, past the limit of %d a byte; %s",
			packed, events, maxEventsPerByte, unpackAdvice)
	}
	return nil
}

const unpackAdvice = "if it is genuine, unpack it first"

func isGzip(start []byte) bool { return bytes.HasPrefix(start, []byte("\x1f\x8b")) }

func isZstd(start []byte) bool {
	skippable := len(start) == 4 && start[0]&0xf0 == 0x50 && string(start[1:]) == "\x2a\x4d\x18"
	return skippable || string(start) == "\x28\xb5\x2f\xfd"
}

// stickyReader repeats its first error, which bufio.Reader.Peek would otherwise use up.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

type countingReader struct {
	r io.Reader
	n atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n.Add(int64(n))
	return n, err
}

// unpacker decompresses within the limits. A stream that ends early ends like a plain file, so
// that a format judges its last event as it would there.
type unpacker struct {
	format   string
	plain    io.Reader
	packed   countingReader
	unpacked int64
	cut      atomic.Bool
}

func newUnpacker(r io.Reader, gzipped bool) (*unpacker, error) {
	u := &unpacker{format: "zstd", packed: countingReader{r: r}}
	var err error
	if gzipped {
		u.format = "gzip"
		u.plain, err = gzip.NewReader(&u.packed)
	} else {
		// With a concurrency of one the decoder starts no goroutine, and needs no Close.
		u.plain, err = zstd.NewReader(&u.packed,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}
	if err != nil {
		return nil, u.damaged(err)
	}
	return u, nil
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.plain.Read(p)
	u.unpacked += int64(n)
	packed := u.packed.n.Load()
	switch {
	case u.unpacked > maxUnpacked:
		return 0, fmt.Errorf("the decompressed size passes the limit of %d GiB; %s", maxUnpacked>>30, unpackAdvice)
	case u.unpacked > freeBytes && u.unpacked > maxRatio*packed:
		return 0, fmt.Errorf("the decompressed size passes the limit of %d MiB or %d times the compressed size; %s",
			freeBytes>>20, maxRatio, unpackAdvice)
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		return n, io.EOF
	case errors.Is(err, io.ErrUnexpectedEOF):
		u.cut.Store(true)
		return n, io.EOF
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return n, fmt.Errorf("the zstd window passes the limit of %d MiB; %s", maxZstdWindow>>20, unpackAdvice)
	}
	return n, u.damaged(err)
}

func (u *unpacker) damaged(err error) error {
	return fmt.Errorf("damaged %s data (%s); get another copy of the file", u.format, err.Error())
}
