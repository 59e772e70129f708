package dump

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
)

func describe(r *kgo.Record) string {
	show := func(text []byte) string {
		if text == nil {
			return "nil"
		}
		return fmt.Sprintf("%q", text)
	}
	text := fmt.Sprintf("%d@%d t%d %s %s", r.Partition, r.Offset, max(-1, r.Timestamp.UnixMilli()),
		show(r.Key), show(r.Value))
	for _, header := range r.Headers {
		text += " " + header.Key + "=" + show(header.Value)
	}
	return text
}

func readAll(data []byte) (records []string, lines Lines, err error) {
	reader, err := NewReader(bytes.NewReader(data))
	var parser Parser
	var chunk []byte
	for err == nil {
		if chunk, err = reader.Next(chunk); err == nil {
			lines.Add(parser.Parse(chunk, func(r *kgo.Record) { records = append(records, describe(r)) }))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, lines, err
	}
	lines.Cut = lines.Cut || reader.Cut()
	return records, lines, nil
}

func TestLines(t *testing.T) {
	const kcat = `{"topic":"t","partition":1,"offset":2,"tstype":"create","ts":3,"broker":0,`
	const console = "CreateTime:3\tPartition:1\tOffset:2\t"
	for _, c := range []struct {
		name, dump, want string
		lines            Lines
	}{
		{"kcat", kcat + `"headers":["a","b","c",null],"key":"k","payload":"{\"n\":1}"}` + "\n",
			`1@2 t3 "k" "{\"n\":1}" a="b" c=nil`, Lines{Kcat: 1}},
		{"null and empty", kcat + `"key":null,"payload":""}`, `1@2 t3 nil ""`, Lines{Kcat: 1}},
		{"a binary key", kcat + `"key":"\u0000` + "\xff" + `","payload":null}`,
			`1@2 t3 "\x00\xff" nil`, Lines{Kcat: 1}},
		{"decoded Avro, and a map of headers", kcat + `"headers":{"a":["b","c"]},"key":{"id":7},"payload":{"n":1}}`,
			`1@2 t3 "{\"id\":7}" "{\"n\":1}" a="c"`, Lines{Kcat: 1}},
		{"kcat's log, blank lines, a BOM and CRLF",
			"\ufeff% Reached end of topic t [0] at offset 5\r\n\r\n" + kcat + `"key":"k","payload":"v"}` + "\r\n",
			`1@2 t3 "k" "v"`, Lines{Kcat: 1, Other: 1, Blank: 1}},
		{"kcat's log within a line", kcat + `"key":"k% Reached end` + "\n" + `","payload":"v"}` + "\n", "",
			Lines{Damaged: 1, Other: 1}},
		{"kcat, cut", kcat + `"key":"k","payl`, "", Lines{Cut: true}},
		{"JSON that is no record", `{"partition":-1,"offset":2}` + "\n" + `{"id":1}` + "\n", "", Lines{Damaged: 2}},
		{"console", console + "k\t{}\nProcessed a total of 1 messages\n",
			`1@2 t3 "k" "{}"`, Lines{Console: 1, Other: 1}},
		{"every field", "LogAppendTime:3\tPartition:1\tOffset:2\tDelivery:NOT_PRESENT\tEpoch:0\ta:b:c,d:null\tk\tv\r\n",
			`1@2 t3 "k" "v" a="b:c" d=nil`, Lines{Console: 1}},
		{"no headers and no time", "NO_TIMESTAMP\tPartition:1\tOffset:2\tNO_HEADERS\tnull\tnull\n",
			`1@2 t-1 nil nil`, Lines{Console: 1}},
		{"a key like a header", console + "user:1\t{\t\"n\":1}\n", `1@2 t3 "user:1" "{\t\"n\":1}"`, Lines{Console: 1}},
		{"an empty key and value", console + "\t\n", `1@2 t3 "" ""`, Lines{Console: 1}},
		{"a value of several lines", console + "k\t{\n\t\"n\": 1\n}\n[2026] WARN\n",
			`1@2 t3 "k" "{\n\t\"n\": 1\n}"`, Lines{Console: 1, Other: 1}},
		{"text before a record", "kafka-1 | " + console + "k\t{}\n> " + kcat + "\n", "", Lines{Damaged: 2}},
		{"no key printed", console + "{}\n", "", Lines{Damaged: 1}},
		{"no offset printed", "CreateTime:3\tPartition:1\tk\t{}\n", "", Lines{Damaged: 1}},
		{"console, cut in a number", console + "k\t{\"seq\":12", "", Lines{Cut: true}},
		{"console, cut in its first word", "Creat", "", Lines{Cut: true}},
		{"console, with no last line feed", console + "k\t{}", `1@2 t3 "k" "{}"`, Lines{Console: 1}},
	} {
		records, lines, err := readAll([]byte(c.dump))
		if got := strings.Join(records, "|"); err != nil || got != c.want || lines != c.lines {
			t.Errorf("%s: %s with %+v and %v, want %s with %+v", c.name, got, lines, err, c.want, c.lines)
		}
	}
}

func TestNoRecordIsTornBetweenChunks(t *testing.T) {
	for _, appendLine := range []func([]byte, *kgo.Record) []byte{dumptest.AppendKcat, dumptest.AppendConsole} {
		var dump []byte
		var want []string
		for i := range 3000 {
			size := i % 300
			if i == 1500 {
				size = 3 * chunkSize
			}
			r := &kgo.Record{Offset: int64(i), Timestamp: time.UnixMilli(5), Key: []byte("k"),
				Value: fmt.Appendf(nil, "{\n \"pad\": %q,\n \"n\": %d\n}", strings.Repeat("x", size), i)}
			dump = appendLine(dump, r)
			want = append(want, describe(r))
		}
		if got, lines, err := readAll(dump); err != nil || !slices.Equal(got, want) || lines.Other+lines.Damaged > 0 {
			t.Errorf("read %d of %d records, or others: %+v, %v", len(got), len(want), lines, err)
		}

		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(dump); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		got, lines, err := readAll(packed.Bytes()[:packed.Len()*3/4])
		if whole := len(got) - 1; err != nil || !lines.Cut || whole < 1000 || !slices.Equal(got[:whole], want[:whole]) {
			t.Errorf("of a cut gzip file, read %d records: %+v, %v", len(got), lines, err)
		}
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	if _, _, err := readAll(make([]byte, 70<<20)); err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"topic":"t","partition":1,"offset":2,"ts":3,"headers":["a","b"],` +
		`"key":"k","payload":"\u0001"}` + "\n"))
	f.Add([]byte("CreateTime:3\tPartition:1\tOffset:2\ta:b,c:d\tk\t{\n\"n\":[1]\n}\nlog\n" +
		"Partition:1\tOffset:3\tk\tnull"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var calls int64
		lines := new(Parser).Parse(data, func(r *kgo.Record) {
			calls++
			if r.Partition < 0 || r.Offset < 0 {
				t.Errorf("a record is at %s", describe(r))
			}
		})
		counted := lines.Kcat + lines.Console + lines.Damaged + lines.Other + lines.Blank
		if calls != lines.Kcat+lines.Console || counted > int64(bytes.Count(data, []byte("\n")))+1 {
			t.Errorf("%d records, and %+v", calls, lines)
		}
	})
}

// FuzzKcatKeepsEveryByte matters because a partitioner hashes the key's bytes.
func FuzzKcatKeepsEveryByte(f *testing.F) {
	f.Add([]byte("\x00\xff\"\\u0041"), []byte("{\n}"), []byte{})
	f.Fuzz(func(t *testing.T, key, value, header []byte) {
		r := &kgo.Record{Key: key, Value: value, Timestamp: time.UnixMilli(1)}
		r.Headers = []kgo.RecordHeader{{Value: header}}
		got, _, err := readAll(dumptest.AppendKcat(nil, r))
		if err != nil || !slices.Equal(got, []string{describe(r)}) {
			t.Errorf("read %s as %s: %v", describe(r), got, err)
		}
	})
}
