package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ordeal-harness/ordeal/history/internal/block"
	"github.com/ordeal-harness/ordeal/history/internal/input"
)

func openJSONLines(lines *input.Lines) (Header, decoder, error) {
	line, err := lines.Next()
	if err != nil {
		return Header{}, nil, err
	}
	h, err := parseHeaderLine(line)
	if err != nil {
		return h, nil, fmt.Errorf("line %d: %w", lines.Number, err)
	}
	return h, func(out *stream) error { return decodeJSONLines(lines, h.Version, out) }, nil
}

func parseHeaderLine(line []byte) (Header, error) {
	const example = `{"version":1,"claim":{"delivery":"at-least-once","order":"key"}}`
	var h Header
	if len(line) > block.MaxPayload {
		return h, fmt.Errorf("the header is longer than the limit of %d MiB", block.MaxPayload>>20)
	}
	// The version comes first: a newer header may well have fields that this one lacks.
	var declared struct {
		Version *int `json:"version"`
	}
	if err := json.Unmarshal(line, &declared); err != nil || declared.Version == nil {
		cause := `it has no "version"`
		if err != nil {
			cause = strings.TrimPrefix(err.Error(), "json: ")
		}
		return h, fmt.Errorf("not the header of a history (%s); JSON Lines begin with a line such as %s",
			cause, example)
	}
	if err := checkVersion(*declared.Version); err != nil {
		return h, err
	}
	strict := json.NewDecoder(bytes.NewReader(line))
	strict.DisallowUnknownFields()
	err := strict.Decode(&h)
	if wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return h, fmt.Errorf("the header's %q cannot be a %s; `ordeal history export` of any run shows its form",
			wrong.Field, wrong.Value)
	}
	if err != nil {
		return h, fmt.Errorf("not the header of a history (%s); JSON Lines begin with a line such as %s",
			strings.TrimPrefix(err.Error(), "json: "), example)
	}
	// An origin relaxes what a pass needs, so it is no place for a label.
	if h.Origin != "" && h.Origin != OriginJepsen && h.Origin != OriginVerifiable {
		return h, fmt.Errorf(`"origin" is only for exports of imported histories, and %q is not one; leave it out`,
			input.Clip([]byte(h.Origin)))
	}
	return h, nil
}

func decodeJSONLines(lines *input.Lines, version int, out *stream) error {
	p := lineParser{out: out, version: version, lastSeq: map[int64]int64{}}
	for out.err == nil {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF) && p.truncated:
			return errTruncated
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case p.truncated:
			return fmt.Errorf("line %d: it follows the line that marks the history as truncated", lines.Number)
		}
		if err := p.parse(line); err != nil {
			if lines.Unended && isCutJSON(line) {
				return errTruncated
			}
			return fmt.Errorf("line %d: %w", lines.Number, err)
		}
	}
	return out.err
}

// isCutJSON reports whether line is the beginning of a JSON object, and nothing but its end is missing.
func isCutJSON(line []byte) bool {
	// UTF-16 that is cut inside a character ends in the replacement character.
	line = bytes.TrimSuffix(line, []byte("\ufffd"))
	if len(line) == 0 {
		return true
	}
	return line[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(&struct{}{}), io.ErrUnexpectedEOF)
}
