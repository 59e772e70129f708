package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// maxFrame is a little over the 100 MiB that a broker accepts by default.
	maxFrame = 128 << 20
	sizeLen  = 4
)

var errMalformed = errors.New("malformed Kafka frame")

// readFrame returns one frame, its size prefix included.
func readFrame(r io.Reader, limit int) ([]byte, error) {
	var prefix [sizeLen]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := int64(binary.BigEndian.Uint32(prefix[:]))
	if size > int64(limit) {
		return nil, fmt.Errorf("%w: %d bytes long", errMalformed, size)
	}
	frame := make([]byte, sizeLen+size)
	copy(frame, prefix[:])
	_, err := io.ReadFull(r, frame[sizeLen:])
	return frame, err
}

// header is what the proxy knows about a request.
type header struct {
	key, version int16
	correlation  int32
	flexible     bool
	// clientID shares its bytes with the frame.
	clientID string
	// oneWay marks a Produce with acks=0, which no response follows.
	oneWay bool
}

// parseRequest splits a request frame into its header and its body.
func parseRequest(frame []byte) (header, []byte, error) {
	r := kbin.Reader{Src: frame[sizeLen:]}
	h := header{key: r.Int16(), version: r.Int16(), correlation: r.Int32()}
	if size := r.Int16(); size > 0 {
		h.clientID = kbin.UnsafeString(r.Span(int(size)))
	}
	if req := kmsg.RequestForKey(h.key); req != nil {
		req.SetVersion(h.version)
		h.flexible = req.IsFlexible()
	}
	if h.flexible {
		skipTags(&r)
	}
	body := r.Src
	if h.key == kmsg.Produce.Int16() {
		switch { // the transactional id
		case h.flexible:
			r.UnsafeCompactNullableString()
		case h.version >= 3:
			r.UnsafeNullableString()
		}
		h.oneWay = r.Int16() == 0
	}
	if !r.Ok() {
		return header{}, nil, errMalformed
	}
	return h, body, nil
}

// responseBody returns the body of a frame that must answer h.
func (h header) responseBody(frame []byte) ([]byte, error) {
	r := kbin.Reader{Src: frame[sizeLen:]}
	correlation := r.Int32()
	if h.taggedResponse() {
		skipTags(&r)
	}
	if !r.Ok() || correlation != h.correlation {
		return nil, errMalformed
	}
	return r.Src, nil
}

// responseFrame frames resp as the answer to h.
func (h header) responseFrame(resp kmsg.Response) []byte {
	frame := kbin.AppendInt32(make([]byte, sizeLen), h.correlation)
	if h.taggedResponse() {
		frame = append(frame, 0)
	}
	frame = resp.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeLen))
	return frame
}

// taggedResponse is false for ApiVersions, whose header must be readable before versions are agreed.
func (h header) taggedResponse() bool {
	return h.flexible && h.key != kmsg.ApiVersions.Int16()
}

func skipTags(r *kbin.Reader) {
	for n := r.Uvarint(); n > 0 && r.Ok(); n-- {
		r.Uvarint()
		r.Span(int(r.Uvarint()))
	}
}
