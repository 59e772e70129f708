package block

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Signature begins every file. Its high bit and line ends show a transfer that rewrote text.
const Signature = "\x89ORDEAL\r\n\x1a\n"

const (
	// MaxPayload is the size of the largest payload.
	MaxPayload = 4 << 20
	// Slack is the spare capacity after a payload that Reader.Next returns, so that a decoder
	// can load whole words near its end.
	Slack = 256 + 8

	headSize = 13 // kind, length, the payload's checksum, the checksum of those three
)

// ErrCut says that the input ended inside a block.
var ErrCut = errors.New("cut off inside a block")

// Kind says what a payload holds.
type Kind byte

// The kinds of block. Their values are part of the file format.
const (
	Header Kind = 'H'
	Names  Kind = 'N'
	Events Kind = 'E'
	End    Kind = 'Z'
)

func checksum(b []byte) uint32 { return crc32.ChecksumIEEE(b) }

// AppendStart appends the signature and the version that begin a file.
func AppendStart(dst []byte, version uint16) []byte {
	dst = append(dst, Signature...)
	dst = binary.LittleEndian.AppendUint16(dst, version)
	return dst
}

// Append appends one block.
func Append(dst []byte, kind Kind, payload []byte) []byte {
	start := len(dst)
	dst = append(dst, byte(kind))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(payload)))
	dst = binary.LittleEndian.AppendUint32(dst, checksum(payload))
	dst = binary.LittleEndian.AppendUint32(dst, checksum(dst[start:]))
	return append(dst, payload...)
}

// Reader reads the blocks of one file.
type Reader struct {
	// Version is the version that the file declares.
	Version int

	in         io.Reader
	start, end int64 // of the last block
	head       [headSize]byte
	payload    []byte
}

// NewReader reads the start of a file whose signature the caller has recognised.
func NewReader(in io.Reader) (*Reader, error) {
	var start [len(Signature) + 2]byte
	if _, err := io.ReadFull(in, start[:]); err != nil {
		return nil, asCut(err)
	}
	version := binary.LittleEndian.Uint16(start[len(Signature):])
	return &Reader{Version: int(version), in: in, end: int64(len(start))}, nil
}

// Next returns the next block, whose payload is valid until the next call. The error is io.EOF
// if the input ended between blocks, and ErrCut if it ended inside one.
func (r *Reader) Next() (Kind, []byte, error) {
	r.start = r.end
	if n, err := io.ReadFull(r.in, r.head[:]); err != nil {
		if n == 0 && errors.Is(err, io.EOF) {
			return 0, nil, io.EOF
		}
		return 0, nil, asCut(err)
	}
	if checksum(r.head[:9]) != binary.LittleEndian.Uint32(r.head[9:]) {
		return 0, nil, r.Damaged("its head does not match its checksum")
	}
	size := binary.LittleEndian.Uint32(r.head[1:])
	if size > MaxPayload {
		return 0, nil, r.Damaged(fmt.Sprintf("it claims %d bytes, and the limit is %d", size, MaxPayload))
	}
	r.payload = slices.Grow(r.payload[:0], int(size)+Slack)[:size]
	if _, err := io.ReadFull(r.in, r.payload); err != nil {
		return 0, nil, asCut(err)
	}
	if checksum(r.payload) != binary.LittleEndian.Uint32(r.head[5:]) {
		return 0, nil, r.Damaged("its content does not match its checksum")
	}
	r.end += headSize + int64(size)
	return Kind(r.head[0]), r.payload, nil
}

// Damaged returns an error about the last block.
func (r *Reader) Damaged(cause string) error {
	return fmt.Errorf("damaged block at byte %d: %s; get another copy of the file", r.start, cause)
}

func asCut(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCut
	}
	return err
}
