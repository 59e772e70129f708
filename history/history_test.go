package history

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/ordeal-harness/ordeal/history/internal/block"
)

// export returns a history as JSON Lines, which hold all of it.
func export(data []byte) (string, error) {
	r, err := NewReader(bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	defer r.Close()
	var out strings.Builder
	err = Export(&out, r)
	return out.String(), err
}

func mustExport(t testing.TB, data []byte) string {
	t.Helper()
	text, err := export(data)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

const cutMark = `{"type":"truncated"}` + "\n"

// The files of each version hold every type of event and every field. They must open for good.
func TestEachVersionOpens(t *testing.T) {
	for stem, types := range map[string][]schema{
		"v1/history": schemas[Send : Join+1], "v2/history": schemas[Send : FaultTarget+1],
		"v3/history": schemas[Send : WireAssign+1], "v3/removal": schemas[WireAssign+1 : Starved+1],
		"v4/history": schemas[Starved+1:], "v4/producers": schemas[Send : Sent+1],
	} {
		want := string(fixture(t, stem+".jsonl"))
		for _, format := range []string{".jsonl", ".ordeal"} {
			if got := mustExport(t, fixture(t, stem+format)); got != want {
				t.Errorf("%s%s gives\n%s", stem, format, got)
			}
		}
		for _, s := range types {
			if !strings.Contains(want, `"type":"`+s.name+`"`) {
				t.Errorf("the fixture %s has no %s", stem, s.name)
			}
		}
	}
}

func TestVersion1GetsTheFieldsOfVersion2(t *testing.T) {
	r, err := NewReader(strings.NewReader(`{"version":1,"cluster":{"kind":"embedded"},` +
		`"groups":[{"name":"run-audit","topics":["t"]}],` +
		`"settings":{"Producers":{"client":"built-in"},"consumer audit":{"name":"audit","client":"java"},"x":{}}}`))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	h := r.Header()
	want := map[string]Scope{
		"Producers":      {Role: RoleProducer},
		"consumer audit": {Role: RoleConsumer, Program: "java"},
		"x":              {Role: RoleOther},
	}
	if !reflect.DeepEqual(h.Scopes, want) || h.Groups[0].Scope != "consumer audit" {
		t.Errorf("scopes %+v, groups %+v", h.Scopes, h.Groups)
	}
	if !h.Cluster.Driven || h.Cluster.Replicates || !h.FaultKinds["mix"].Has(Mixes) {
		t.Errorf("cluster %+v, faults %+v", h.Cluster, h.FaultKinds)
	}
}

func TestAnyEventComesBackFromBothFormats(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var file bytes.Buffer
	w, _ := NewWriter(&file, Header{})
	names := []Name{0, w.Name("a"), w.Name("\"\\\n\x00é\u2028"), w.Name("\xff")}
	var events []Event
	for range 3 * blockEvents {
		number := func() int64 { return int64(rng.Uint64()) >> rng.IntN(70) }
		name := func() Name { return names[rng.IntN(len(names))] }
		events = append(events, Event{
			Type: Send + Type(rng.IntN(int(lastType))), Outcome: OK + Outcome(rng.IntN(3)),
			Time: time.Duration(number()), Began: time.Duration(number()),
			ID: uint64(number()), Source: uint64(number()), Txn: uint64(number()), Op: uint64(number()),
			Seq: number(), Offset: number(),
			Value: number(), Sum: uint32(number()), Partition: int32(number()),
			Client: name(), Group: name(), Topic: name(), Key: name(), Text: name(),
		})
	}
	w.Append(events...)
	if w.Close() != nil {
		t.Fatal(w.Err())
	}
	lines := mustExport(t, file.Bytes())
	r, _ := NewReader(&file)
	for got, err := r.Next(); err == nil; got, err = r.Next() {
		for _, e := range got {
			if e != events[0] {
				t.Fatalf("got %+v, want %+v", e, events[0])
			}
			events = events[1:]
		}
	}
	if len(events) > 0 || r.Truncated() || mustExport(t, []byte(lines)) != lines {
		t.Errorf("%d events are missing, or JSON Lines changed them", len(events))
	}
}

func TestAFileCutAnywhereIsNeverComplete(t *testing.T) {
	for _, name := range []string{"v1/history.ordeal", "v1/history.jsonl", "jepsen.edn"} {
		data := fixture(t, name)
		complete := mustExport(t, data)
		opened := 0
		for end := range len(data) - 1 {
			rest := bytes.TrimLeft(data[end:], "\n")
			betweenLines := data[end] == '\n' || end > 0 && data[end-1] == '\n' || len(rest) == 0
			if name != "v1/history.ordeal" && betweenLines {
				continue // between two lines, only the missing end of the run shows a cut
			}
			got, err := export(data[:end])
			before, cut := strings.CutSuffix(got, cutMark)
			if err == nil && (!cut || !strings.HasPrefix(complete, before)) {
				t.Fatalf("%s cut at byte %d gives\n%s", name, end, got)
			} else if err == nil {
				opened++
			}
		}
		if opened < len(data)/4 {
			t.Errorf("%s opened after only %d of %d cuts", name, opened, len(data))
		}
	}
}

func TestAFlippedBitIsDamage(t *testing.T) {
	data := fixture(t, "v1/history.ordeal")
	for i := range data {
		data[i] ^= 4
		if _, err := export(data); err == nil {
			t.Fatalf("byte %d was changed, and the file opened", i)
		}
		data[i] ^= 4
	}
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	packer, _ := zstd.NewWriter(nil)
	for _, name := range []string{"v1/history.jsonl", "jepsen.edn", "verifiable/producer.log"} {
		clean := fixture(t, name)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
		bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
		for variant, data := range map[string][]byte{
			"BOM":           append([]byte("\xef\xbb\xbf"), clean...),
			"CRLF":          bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")),
			"blank lines":   append([]byte("\n \n"), bytes.ReplaceAll(clean, []byte("}\n"), []byte("}\n\n"))...),
			"no last break": bytes.TrimSpace(clean),
			"UTF-16":        utf16,
			"UTF-16BE":      bigEndian,
			"gzip":          gzipped(clean),
			"zstd":          packer.EncodeAll(clean, nil),
		} {
			if got, err := export(data); err != nil || got != mustExport(t, clean) {
				t.Errorf("%s with %s: %v", name, variant, err)
			}
		}
	}
}

func TestBadInput(t *testing.T) {
	const header, op = `{"version":1}` + "\n", "{:type :invoke, :process 0, :f :send, :value [[:send 1 1]]}\n"
	ended := func(process int, offset string) string {
		return fmt.Sprintf("{:type :ok, :process %d, :f :send, :value [[:send 1 [%s 1]]]}", process, offset)
	}
	const effect = `{"type":"process","client":"c","group":"g","id":1`
	const ack = `{"type":"share-ack","client":"c","group":"g","topic":"t","partition":0,"offset":0,"value":0`
	blankLines := bytes.Repeat([]byte("\n"), 140<<20)
	newer := fixture(t, "v1/history.ordeal")
	newer[11] = 9
	for want, data := range map[string]string{
		"empty":                                      "",
		"it is empty":                                "\xef\xbb\xbf\r\n",
		"no history that Ordeal reads":               "name,age\n",
		"not the header of a history":                `{"a": 1}`,
		"save it as UTF-8":                           "{\x00\"\x00v\x00",
		"line 2: a string is not UTF-8":              header + `{"type":"phase","text":"caf` + "\xe9\"}\n",
		`"writers" have no known role`:               `{"version":2,"settings":{"writers":{"acks":"0"}}}`,
		`"share-ack" needs "key"`:                    `{"version":3}` + "\n" + ack + `,"outcome":"ok"}`,
		`"share-ack" needs "outcome"`:                `{"version":3}` + "\n" + ack + `,"key":"accept"}`,
		`"process" needs "offset"`:                   header + effect + "}",
		`"process" needs "topic"`:                    `{"version":2}` + "\n" + effect + `,"partition":0,"offset":0}`,
		"only for exports of imported":               `{"version":1,"origin":"mine"}`,
		"format version 9":                           string(newer),
		"version 9, newer":                           `{"version":9,"more":1}`,
		`line 2: unknown field "ofset"`:              header + `{"type":"read","ofset":1}`,
		`line 2: an event of type "read" needs`:      header + `{"type":"read"}`,
		"line 3: syntax error in column":             header + "\n{]\n",
		"line 2: syntax error: ']'":                  op + "{:a ]\n" + op,
		"line 2: syntax error: a bracket":            op + "{:a [1 2\n" + op + op,
		"line 2: syntax error: a map has a key":      op + "{:type :ok, :f}\n",
		"line 2: [:send 1 1] is sent for the second": op + op,
		"did not invoke it":                          op + ended(1, "0"),
		"below 2^63":                                 op + ended(0, "9223372036854775808"),
		"not a history of Jepsen's":                  "{:type :invoke, :process 0, :f :read, :value nil}",
		"not a history of the Kafka workload":        "{:type :invoke, :process 0, :f :txn, :value [[:append 1 2]]}",
		"nested deeper than the limit":               op + "{:a " + strings.Repeat("[", 1<<20),
		"deeper than the limit of 512":               op + strings.Repeat("#_", 1<<20),
		"a value is longer than the limit":           op + `{:a "` + strings.Repeat("x", 33<<20),
		"line 2 is longer than the limit":            header + strings.Repeat("x", 33<<20),
		"decompressed size passes the limit":         string(gzipped(append([]byte(op), blankLines...))),
		"give the producers' output too":             `{"name":"startup_complete"}`,
	} {
		if _, err := export([]byte(data)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAHistoryAppearsWithItsHeaderAndNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "history.ordeal")
	w, err := Create(path, Header{Scenario: "first"})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if _, err := Create(path, Header{Scenario: "second"}); !errors.Is(err, fs.ErrExist) {
		t.Error(err)
	}
	r, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if _, err := r.Next(); !errors.Is(err, io.EOF) || !r.Truncated() || r.Header().Scenario != "first" {
		t.Errorf("%v, %+v", err, r.Header())
	}
}

// fuzz requires that whatever opens can be exported, and that the export is a history too.
func fuzz(f *testing.F, wrap func([]byte) []byte) {
	f.Fuzz(func(t *testing.T, data []byte) {
		if lines, err := export(wrap(data)); err == nil && !strings.Contains(lines, `"outcome":""`) {
			mustExport(t, []byte(lines))
		}
	})
}

func asItIs(data []byte) []byte { return data }

func FuzzJSONLines(f *testing.F) {
	f.Add(fixture(f, "v1/history.jsonl"))
	f.Add(fixture(f, "v2/history.jsonl"))
	f.Add(fixture(f, "v3/history.jsonl"))
	f.Add(fixture(f, "v3/removal.jsonl"))
	f.Add(fixture(f, "v4/history.jsonl"))
	f.Add(gzipped([]byte(`{"version":1}`)))
	fuzz(f, asItIs)
}

func FuzzEDN(f *testing.F) {
	f.Add(fixture(f, "jepsen.edn"))
	fuzz(f, asItIs)
}

func FuzzVerifiable(f *testing.F) {
	f.Add(append(fixture(f, "verifiable/producer.log"), fixture(f, "verifiable/consumer.log")...))
	f.Add(append(fixture(f, "verifiable/producer.log"), shareConsumerOutput...))
	fuzz(f, asItIs)
}

// Half the inputs get right checksums, or the fuzzer would never pass them.
func FuzzNative(f *testing.F) {
	f.Add(fixture(f, "v1/history.ordeal"))
	f.Add(fixture(f, "v3/removal.ordeal"))
	f.Add([]byte("\x01a\x01b|\x01\x05\x08\x05\x05\x05"))
	fuzz(f, func(data []byte) []byte {
		names, events, framed := bytes.Cut(data, []byte("|"))
		if !framed || bytes.HasPrefix(data, []byte(block.Signature)) {
			return data
		}
		file := block.Append(block.AppendStart(nil, 1), block.Header, []byte(`{"version":1}`))
		return block.Append(block.Append(file, block.Names, names), block.Events, events)
	})
}

func TestAProducerHasTheSettingsOfItsEntry(t *testing.T) {
	r, err := NewReader(bytes.NewReader(fixture(t, "v4/producers.ordeal")))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for client, want := range map[string]string{
		"producer 1": "producer", "producer 3": "producer entry 2", "producer 3.2": "producer entry 2",
		"producer 31": "",
	} {
		if got := r.Header().ProducerEntry(client); got != want {
			t.Errorf("%s is of %q, want %q", client, got, want)
		}
	}
	if got := r.Header().ProducerSetting("producer 2", "partitioner"); got != "crc32" {
		t.Errorf("the second entry's partitioner is %q", got)
	}
}
