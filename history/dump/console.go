package dump

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"github.com/valyala/fastjson"
)

// The console consumer prints these fields, with tabs between. Those in brackets are optional.
//
//	[CreateTime:N] Partition:N Offset:N [Delivery:N] [Epoch:N] [NAME:VALUE,...] KEY VALUE
var consoleStarts = [...]string{"CreateTime:", "LogAppendTime:", "NO_TIMESTAMP", "Partition:", "Offset:"}

const noHeaders = "NO_HEADERS"

func isConsole(line []byte) bool {
	for _, start := range consoleStarts {
		if len(line) >= len(start) && string(line[:len(start)]) == start {
			return true
		}
	}
	return false
}

// beginsConsole says whether a line may be one of the console consumer's that was cut in its first word.
func beginsConsole(line []byte) bool {
	for _, start := range consoleStarts {
		if bytes.HasPrefix([]byte(start), line) {
			return true
		}
	}
	return false
}

// console reads a line of the console consumer. One that has not ended is whole only if its value is.
func (p *Parser) console(line []byte, ended bool) bool {
	f := fields(line)
	milliseconds := max(f.number("CreateTime:"), f.number("LogAppendTime:"))
	f.take("NO_TIMESTAMP")
	partition := f.number("Partition:")
	offset := f.number("Offset:")
	f.take("Delivery:")
	f.take("Epoch:")
	key, value, hasBoth := bytes.Cut(f, []byte("\t"))
	if partition < 0 || partition >= math.MaxInt32 || offset < 0 || !hasBoth {
		return false
	}
	r := &p.record
	r.Headers = r.Headers[:0]
	if areHeaders(key, value) {
		p.consoleHeaders(key)
		key, value, hasBoth = bytes.Cut(value, []byte("\t"))
		p.Columns.noteHeaders(hasBoth, ended)
	} else {
		p.Columns.noteLone(key)
	}
	r.Topic = ""
	r.Partition = int32(partition)
	r.Offset = offset
	r.Timestamp = timestamp(milliseconds)
	r.Key = orNull(key)
	r.Value = orNull(value)
	return hasBoth && (ended || r.Value == nil || isStructure(value) && fastjson.ValidateBytes(value) == nil)
}

// areHeaders tells headers from a key such as user:1, whose value may have a tab as white space.
func areHeaders(field, rest []byte) bool {
	return string(field) == noHeaders ||
		bytes.IndexByte(rest, '\t') >= 0 && bytes.IndexByte(field, ':') >= 0 && fastjson.ValidateBytes(rest) != nil
}

func (p *Parser) consoleHeaders(field []byte) {
	for header := range bytes.SplitSeq(field, []byte(",")) {
		if name, value, found := bytes.Cut(header, []byte(":")); found {
			p.addHeader(name, orNull(value))
		}
	}
}

// continueValue joins the lines of a JSON value that has several, and returns what follows it.
func (p *Parser) continueValue(rest []byte) []byte {
	first := p.record.Value
	if len(rest) == 0 || isConsole(rest) || !isStructure(first) {
		return rest
	}
	length := 0
	for line := range bytes.Lines(rest) {
		if isConsole(line) {
			break
		}
		length += len(line)
	}
	var value json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(bytes.Join([][]byte{first, rest[:length]}, []byte("\n"))))
	if decoder.Decode(&value) != nil || len(value) <= len(first) {
		return rest
	}
	p.record.Value = value
	_, rest, _ = bytes.Cut(rest[len(value)-len(first)-1:], []byte("\n"))
	return rest
}

func isStructure(value []byte) bool { return len(value) > 0 && (value[0] == '{' || value[0] == '[') }

func orNull(field []byte) []byte {
	if string(field) == "null" {
		return nil
	}
	return field
}

// fields is what is left of a line.
type fields []byte

// take removes the next field if it has a label, and returns what follows the label.
func (f *fields) take(label string) []byte {
	if len(*f) < len(label) || string((*f)[:len(label)]) != label {
		return nil
	}
	field, rest, _ := bytes.Cut((*f)[len(label):], []byte("\t"))
	*f = rest
	return field
}

// number is take for a number. It is negative if there is none.
func (f *fields) number(label string) int64 {
	field := f.take(label)
	if field == nil {
		return -1
	}
	n, err := strconv.ParseInt(string(field), 10, 64)
	if err != nil {
		return -1
	}
	return n
}
