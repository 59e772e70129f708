package dump

import (
	"bytes"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/valyala/fastjson"
)

// How names the commands that make a dump, for an error's message.
const How = "make one with `kcat -C -J -e`, or with kafka-console-consumer and the properties " +
	"print.timestamp, print.partition, print.offset and print.key set to true"

// Lines counts a dump's lines by what they are.
type Lines struct {
	// Kcat and Console are the records of each tool.
	Kcat, Console int64
	// Damaged lines look like a record and are none, so each may stand for a record that is lost.
	Damaged int64
	// Other lines are those such as the tool's own log.
	Other, Blank int64
	// Spread counts those of Other that are the offset of a kcat record which was printed over several lines.
	Spread int64
	// Cut says that the dump ends within a record, which is left out.
	Cut bool
}

// Add adds the counts of another chunk.
func (l *Lines) Add(more Lines) {
	l.Kcat += more.Kcat
	l.Console += more.Console
	l.Damaged += more.Damaged
	l.Other += more.Other
	l.Blank += more.Blank
	l.Spread += more.Spread
	l.Cut = l.Cut || more.Cut
}

// Parser reads chunks, one at a time. The zero value is ready.
type Parser struct {
	// Columns covers the chunks since it was last cleared.
	Columns Columns

	json   fastjson.Parser
	record kgo.Record
	// decoded holds a key and a value that kcat printed as JSON, and not as a string.
	decoded []byte
}

// Parse calls each with every record of a chunk. The record is valid only during that call. Its Topic is empty and
// its Timestamp zero where the dump has none.
func (p *Parser) Parse(chunk []byte, each func(*kgo.Record)) (lines Lines) {
	for len(chunk) > 0 {
		line, rest, ended := bytes.Cut(chunk, []byte("\n"))
		line = bytes.TrimLeft(bytes.TrimSuffix(line, []byte("\r")), " \t")
		line = bytes.TrimPrefix(line, []byte("\ufeff")) // of a file that was joined to another
		chunk = rest
		switch {
		case len(line) == 0:
			lines.Blank++
		case line[0] == '{' && p.kcat(line):
			lines.Kcat++
			each(&p.record)
		case isConsole(line) && p.console(line, ended):
			chunk = p.continueValue(rest)
			lines.Console++
			each(&p.record)
		case !resemblesRecord(line) && (ended || !beginsConsole(line)):
			lines.Other++
			if bytes.HasPrefix(line, []byte(`"offset":`)) {
				lines.Spread++
			}
		case ended:
			lines.Damaged++
		default:
			lines.Cut = true
		}
	}
	return lines
}

// resemblesRecord is also true of a record that has lost its start, has other text before it, or is in UTF-16 or
// UTF-32 within a dump that is not.
func resemblesRecord(line []byte) bool {
	if line[0] == '{' || isConsole(line) {
		return true
	}
	if bytes.IndexByte(line, 0) >= 0 {
		line = bytes.ReplaceAll(line, []byte{0}, nil)
	}
	return bytes.Contains(line, []byte(`,"offset":`)) || bytes.Contains(line, []byte(`, "offset":`)) ||
		bytes.Contains(line, []byte("\tOffset:"))
}

// addHeader reuses the name that the last record had in that place, since most records have the same.
func (p *Parser) addHeader(name, value []byte) {
	headers := p.record.Headers
	if len(headers) < cap(headers) {
		headers = headers[:len(headers)+1]
	} else {
		headers = append(headers, kgo.RecordHeader{})
	}
	header := &headers[len(headers)-1]
	if header.Key != string(name) {
		header.Key = string(name)
	}
	header.Value = value
	p.record.Headers = headers
}
