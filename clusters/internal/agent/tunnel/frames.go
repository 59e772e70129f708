package tunnel

import (
	"encoding/binary"
	"io"
)

// wholeFrames writes a data frame at once. yamux writes its header and then its body, and each write wakes every
// process between Ordeal and the agent.
type wholeFrames struct {
	io.ReadWriteCloser
	// pending is the header whose body comes next.
	pending []byte
}

func (w *wholeFrames) Write(p []byte) (int, error) {
	awaitsBody := len(w.pending) == 0 && announcesBody(p)
	w.pending = append(w.pending, p...)
	if awaitsBody {
		return len(p), nil
	}
	_, err := w.ReadWriteCloser.Write(w.pending)
	w.pending = w.pending[:0]
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// announcesBody reads a header as yamux's spec.md lays it out: version, type, flags, stream id and length.
func announcesBody(header []byte) bool {
	const size, typeData = 12, 0
	return len(header) == size && header[1] == typeData && binary.BigEndian.Uint32(header[8:]) > 0
}
