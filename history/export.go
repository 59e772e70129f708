package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Export writes r's header and the events that Next has not yet returned as JSON Lines, which
// Open reads back to the same events. It keeps the history's format version. The export of a
// history that is truncated, or that fails half way, ends with a line that marks it as truncated.
func Export(w io.Writer, r *Reader) error {
	header, err := json.Marshal(r.stored)
	if err != nil {
		return fmt.Errorf("export the history's header: %w", err)
	}
	lines := append(header, '\n')
	var readErr error
	for readErr == nil {
		var events []Event
		events, readErr = r.Next()
		for i := range events {
			lines = appendLine(lines, &events[i], r)
			if len(lines) < 64<<10 {
				continue
			}
			if _, err := w.Write(lines); err != nil {
				return fmt.Errorf("export the history: %w", err)
			}
			lines = lines[:0]
		}
	}
	if errors.Is(readErr, io.EOF) {
		readErr = nil
	}
	if readErr != nil || r.Truncated() {
		lines = append(lines, `{"type":"`+truncatedType+`"}`+"\n"...)
	}
	if _, err := w.Write(lines); err != nil {
		return fmt.Errorf("export the history: %w", err)
	}
	return readErr
}

// exportOrder puts the fields of a line in the order in which one reads them: when, who, where, what.
var exportOrder = [...]field{
	fieldTime, fieldBegan, fieldClient, fieldGroup, fieldTopic, fieldPartition, fieldOffset, fieldKey, fieldID,
	fieldSeq, fieldSource, fieldTxn, fieldOp, fieldValue, fieldSum, fieldOutcome, fieldText,
}

func appendLine(dst []byte, e *Event, r *Reader) []byte {
	var values row
	values.load(e)
	s := schemas[e.Type]
	always := s.required | s.derived | 1<<fieldTime
	if e.Type == Process && (r.stored.Version == 1 || e.Partition >= 0 || e.Offset >= 0) {
		always |= withTopic
	}
	dst = append(append(append(dst, `{"type":"`...), s.name...), '"')
	for _, f := range exportOrder {
		value := int64(e.Outcome)
		if f != fieldOutcome {
			value = values[f]
		}
		if value == 0 && !always.has(f) {
			continue
		}
		dst = append(append(append(dst, `,"`...), fieldNames[f]...), `":`...)
		switch {
		case f == fieldOutcome:
			dst = appendJSONString(dst, outcomeNames[value])
		case f.isName():
			dst = appendJSONString(dst, r.Text(Name(value)))
		case f.isUnsigned():
			dst = strconv.AppendUint(dst, uint64(value), 10)
		default:
			dst = strconv.AppendInt(dst, value, 10)
		}
	}
	return append(dst, "}\n"...)
}

func appendJSONString(dst []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // every string can be marshalled
			return append(dst, quoted...)
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}
