package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/history/internal/block"
)

// formatVersion is the version that is written, and the newest that is read, of both the native
// format and JSON Lines. A new type of event or a new field raises it.
const formatVersion = 4

func checkVersion(version int) error {
	switch {
	case version > formatVersion:
		return fmt.Errorf("the history has format version %d, newer than the version %d that this program reads; "+
			"upgrade Ordeal",
			version, formatVersion)
	case version < 1:
		return fmt.Errorf("format version %d does not exist; the current one is %d", version, formatVersion)
	}
	return nil
}

func openNative(in io.Reader) (Header, decoder, error) {
	blocks, h, err := readNativeHeader(in)
	if errors.Is(err, block.ErrCut) || errors.Is(err, io.EOF) {
		err = errors.New("the history is cut off inside its header, so there is nothing to judge")
	}
	return h, func(out *stream) error { return decodeNative(blocks, out) }, err
}

func readNativeHeader(in io.Reader) (*block.Reader, Header, error) {
	var h Header
	blocks, err := block.NewReader(in)
	if err != nil {
		return nil, h, err
	}
	if err := checkVersion(blocks.Version); err != nil {
		return nil, h, err
	}
	kind, payload, err := blocks.Next()
	if err != nil {
		return nil, h, err
	}
	if kind != block.Header || json.Unmarshal(payload, &h) != nil || h.Version != blocks.Version {
		return nil, h, blocks.Damaged("it is not the header of this file")
	}
	return blocks, h, nil
}

func decodeNative(blocks *block.Reader, out *stream) error {
	for {
		kind, payload, err := blocks.Next()
		if errors.Is(err, io.EOF) || errors.Is(err, block.ErrCut) {
			return errTruncated
		}
		if err != nil {
			return err
		}
		switch kind {
		case block.Names:
			err = decodeNames(payload, out)
		case block.Events:
			out.batch.events, err = decodeEvents(out.batch.events, payload, out.lastName)
		case block.End:
			if _, _, err := blocks.Next(); !errors.Is(err, io.EOF) {
				return blocks.Damaged("it follows the end of the history")
			}
			return nil
		default:
			err = errors.New("it is of no kind that is allowed here")
		}
		if err != nil {
			return blocks.Damaged(err.Error())
		}
		out.flush()
		if out.err != nil {
			return out.err
		}
	}
}

func decodeNames(payload []byte, out *stream) error {
	for len(payload) > 0 {
		size, n := binary.Uvarint(payload)
		if n <= 0 || size > uint64(len(payload)-n) {
			return errors.New("its last name is incomplete")
		}
		text := payload[n : n+int(size)]
		payload = payload[n+int(size):]
		if next := out.lastName + 1; !utf8.Valid(text) || out.nameBytes(text) != next && out.err == nil {
			return errors.New("it holds a name that is empty, repeated or not UTF-8")
		}
	}
	return nil
}
