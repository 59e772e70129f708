package historytest

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/history/internal/block"
)

// CopyAsVersion1 copies a native history, and declares the copy to be of version 1. Events are coded
// alike in every version, so that is the file which version 1 writes, if it has all the history's types
// of event.
func CopyAsVersion1(to io.Writer, from io.Reader) error {
	blocks, err := block.NewReader(from)
	if err != nil {
		return err
	}
	_, payload, err := blocks.Next()
	if err != nil {
		return err
	}
	var h history.Header
	if err := json.Unmarshal(payload, &h); err != nil {
		return err
	}
	h.Version = 1
	if payload, err = json.Marshal(h); err != nil {
		return err
	}
	_, writeErr := to.Write(block.Append(block.AppendStart(nil, 1), block.Header, payload))
	_, copyErr := io.Copy(to, from)
	return errors.Join(writeErr, copyErr)
}
