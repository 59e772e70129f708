package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
	"github.com/ordeal-harness/ordeal/internal/util/console"
)

const (
	privatePayload = "4111-1111-private"
	firstStamp     = 1_770_000_000_000
)

func scanArgs(args ...string) []string {
	return append([]string{"scan", "--id-path", "$.event_id", "--seq-path", "$.seq"}, args...)
}

// orderEvents returns one key's records at the offsets from 0 of partition 0, a second apart.
func orderEvents(key string, seqs ...int) (records []*kgo.Record) {
	for i, seq := range seqs {
		id := fmt.Sprint(key, "-", seq)
		quoted, _ := json.Marshal(id)
		records = append(records, &kgo.Record{
			Topic: "orders", Offset: int64(i), Timestamp: time.UnixMilli(firstStamp + 1000*int64(i)), Key: []byte(key),
			Headers: []kgo.RecordHeader{{Key: "event-id", Value: []byte(id)}},
			Value:   fmt.Appendf(nil, `{"event_id":%s,"seq":%d,"card":{"number":%q}}`, quoted, seq, privatePayload),
		})
	}
	return records
}

func printed(appendLine func([]byte, *kgo.Record) []byte, records []*kgo.Record) string {
	var text []byte
	for _, r := range records {
		text = appendLine(text, r)
	}
	return string(text)
}

func dumpFile(t *testing.T, text string) string {
	return write(t, filepath.Join(t.TempDir(), "a dump"), text)
}

func kcatFile(t *testing.T, records []*kgo.Record) string {
	return dumpFile(t, printed(dumptest.AppendKcat, records))
}

func (o outcome) scanResult(t *testing.T) (r topiccheck.Result) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil {
		t.Fatalf("stdout is not one document: %v\n%s", err, o.stdout)
	}
	return r
}

// findings is a scan's result, less what names its source.
func (o outcome) findings(t *testing.T) string {
	t.Helper()
	r := o.scanResult(t)
	r.Name, r.Sources, r.Counts.Overlap = "", nil, 0
	text, _ := json.MarshalIndent(r, "", " ")
	return string(text)
}

func TestAScanRefusesBadInput(t *testing.T) {
	records := orderEvents("alice", 1, 2, 3)
	dump := kcatFile(t, records)
	other := orderEvents("bob", 1)
	other[0].Topic = "payments"
	for _, c := range []struct {
		words string
		args  []string
	}{
		{"name a dump", []string{"scan"}},
		{"no such file", scanArgs(dump + "x")},
		{"is a folder", scanArgs(t.TempDir())},
		{"this is no dump", scanArgs(dumpFile(t, `{"card":"`+privatePayload+`"}`+"\n"))},
		{"their fields are $.card.number, $.event_id, $.seq", []string{"scan", dump, "--id-path", "$.id"}},
		{"matches no text or number", []string{"scan", dump, "--key-path", "$.card"}},
		{"their headers are event-id", []string{"scan", dump, "--id-header", "id"}},
		{"a whole number in no record", []string{"scan", dump, "--seq-path", "$.card.number"}},
		{"must name one field", []string{"scan", dump, "--id-path", "$..id"}},
		{"--id-path is empty", []string{"scan", dump, "--id-path", ""}},
		{"give --id-path or --id-header", []string{"scan", dump, "--against", dump}},
		{"names the input itself", scanArgs(dump, "--against", dump)},
		{"--against: --against-id-path \"id\" matches no",
			scanArgs(dump, "--against", kcatFile(t, records), "--against-id-path", "id")},
		{"not both", scanArgs(dump, "--id-header", "event-id")},
		{"only once", scanArgs("-", "--against", "-")},
		{"a time with its zone", scanArgs(dump, "--since", "2026-01-31 23:00")},
		{"must be before --until", scanArgs(dump, "--since", "1h", "--until", "2h")},
		{"give one of sequence-gap", scanArgs(dump, "--allow", "gap")},
		{"--partitions must be", scanArgs(dump, "--partitions", "0")},
		{"never overwrites", scanArgs(dump, "--scenario", dump)},
		{"several topics: orders, payments", scanArgs(dump, kcatFile(t, other))},
		{"two different records at offset 0", scanArgs(dump, kcatFile(t, orderEvents("bob", 1)))},
	} {
		if o := expect(t, 2, c.words, c.args...); strings.Contains(o.stdout+o.stderr, privatePayload) {
			t.Errorf("%q shows a payload: %s", c.args, o.stderr)
		}
	}
	expect(t, 0, "3, with 1 key", scanArgs(dump, kcatFile(t, other), "--topic", "orders")...)
}

func TestAScanOfNothingIsNoPass(t *testing.T) {
	records := orderEvents("alice", 1, 2, 3)
	expect(t, 3, "Nothing could have failed", "scan", kcatFile(t, records))
	expect(t, 3, "Repeats need --delivery exactly-once", "scan", kcatFile(t, records), "--id-header", "event-id")
	expect(t, 3, "has no record", scanArgs(dumpFile(t, "\n"))...)
	expect(t, 3, "has no record", scanArgs(kcatFile(t, records), "--since", "1s")...)
	for _, r := range records {
		r.Value = []byte("\x00avro " + privatePayload)
	}
	expect(t, 3, "3 records with a value that is not JSON: partition 0 offset 0,", scanArgs(kcatFile(t, records))...)
	expect(t, 0, "PASS", "scan", kcatFile(t, records), "--id-header", "event-id", "--delivery", "exactly-once")
}

func TestEveryFormOfADumpReadsAlike(t *testing.T) {
	records := orderEvents("alice", 1, 2, 4, 3, 5, 5, 8)
	kcat, java := printed(dumptest.AppendKcat, records), printed(dumptest.AppendConsole, records)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(java)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	want := expect(t, 1, `seq 6 to 7 are missing`, scanArgs(dumpFile(t, kcat), "--json")...).findings(t)
	for says, files := range map[string][]string{
		"(console-consumer): 7 records": {dumpFile(t, packed.String())},
		"7 blank lines":                 {dumpFile(t, "\ufeff"+strings.ReplaceAll(java, "\n", "\r\n\r\n"))},
		"1 line of log":                 {dumpFile(t, "% Auto-selecting Consumer mode\n"+kcat)},
		"it is cut off":                 {dumpFile(t, kcat+kcat[:70])},
		"overlap in 2 offsets":          {kcatFile(t, records[3:]), kcatFile(t, records[:5])},
		"overlap in 7 offsets":          {dumpFile(t, kcat+java)},
	} {
		expect(t, 1, says, scanArgs(files...)...)
		if got := expect(t, 1, "", append(scanArgs(files...), "--json")...).findings(t); got != want {
			t.Errorf("with %s: %s\nwant %s", says, got, want)
		}
	}
	expect(t, 0, "2, with 1 key", scanArgs(dumpFile(t, kcat), "--since", fmt.Sprint(firstStamp+3000),
		"--until", fmt.Sprint(firstStamp+5000), "--allow", "sequence-gap")...)
}

func TestAScansFilesKeepTextAsTextAndHaveNoPayload(t *testing.T) {
	const key = "<script>\x1b[2J\u202ealice"
	dir := t.TempDir()
	scenario := filepath.Join(dir, "incident.yaml")
	records := orderEvents(key, 1, 3, 4, 5)
	records[3].Value = []byte(privatePayload)
	o := expect(t, 1, `\x1b[2J\u202ealice`, scanArgs(kcatFile(t, records), "--out", dir, "--scenario", scenario)...)
	page := contents(t, dir, "report.html")
	for _, text := range []string{o.stdout, o.stderr, page, contents(t, dir, "result.json"), contents(t, scenario)} {
		if strings.Contains(text, privatePayload) || strings.ContainsAny(text, "\x1b\u202e") {
			t.Errorf("an output has a payload or a control character:\n%s", text)
		}
	}
	if strings.Contains(page, "<script>") || strings.Contains(contents(t, scenario), "alice") {
		t.Error("the page has a key as markup, or the scenario has one at all")
	}
	expect(t, 2, "never overwrites", scanArgs(kcatFile(t, records), "--out", dir)...)
	if invoke(t.Context(), "report", dir); contents(t, dir, "report.html") != page {
		t.Error("`ordeal report` took the scan for a run")
	}
}

func TestAScanReadsStandardInput(t *testing.T) {
	file, err := os.Open(kcatFile(t, orderEvents("alice", 2, 1)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var stdout bytes.Buffer
	a := &app{stdout: &stdout, console: console.New(&stdout)}
	root := a.root(scanArgs("-"))
	root.SetIn(file)
	if err := root.ExecuteContext(t.Context()); err != nil || !strings.Contains(stdout.String(), "write-reorder ×1") {
		t.Error(err, stdout.String())
	}
}

// transact sends copies of some records, and then ends the transaction unless end is nil.
func transact(
	t *testing.T, seeds []string, id string, end *kgo.TransactionEndTry, records []*kgo.Record, more ...kgo.Opt,
) {
	t.Helper()
	client, err := kgo.NewClient(append(more, kgo.SeedBrokers(seeds...), kgo.TransactionalID(id),
		kgo.DisableClientMetrics(), kgo.TransactionTimeout(5*time.Minute),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var copies []*kgo.Record
	for _, r := range records {
		copies = append(copies, new(*r))
	}
	if err = client.BeginTransaction(); err == nil {
		err = client.ProduceSync(ctx, copies...).FirstErr()
	}
	if err == nil && end != nil {
		err = client.EndTransaction(ctx, *end)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestALiveScanOnlyReads(t *testing.T) {
	config, pemFile := identity(t)
	fake, err := kfake.NewCluster(kfake.TLS(config), kfake.SeedTopics(2, "orders", "enriched"),
		kfake.AllowAutoTopicCreation(), kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", password))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	seeds := fake.ListenAddrs()
	alice := plain.Auth{User: "alice", Pass: password}
	login := []kgo.Opt{kgo.DialTLSConfig(config), kgo.SASL(alice.AsMechanism())}
	records := orderEvents("bob", 1, 2, 3, 3, 4, 5, 6)
	output := orderEvents("bob", 1, 2, 4, 5)
	for _, r := range output {
		r.Topic = "enriched"
	}
	transact(t, seeds, "a", new(kgo.TryCommit), slices.Concat(records[:2], output), login...)
	transact(t, seeds, "b", new(kgo.TryAbort), records[2:3], login...)
	transact(t, seeds, "c", new(kgo.TryCommit), records[3:6], login...)
	transact(t, seeds, "d", nil, records[6:], login...)

	var requests sync.Map
	fake.Control(func(r kmsg.Request) (kmsg.Response, error, bool) {
		requests.Store(kmsg.NameForKey(r.Key()), true)
		if metadata, is := r.(*kmsg.MetadataRequest); is && metadata.AllowAutoTopicCreation {
			t.Error("the scan would create a topic")
		}
		return nil, nil, false
	})
	live := func(secret string, args ...string) []string {
		return append(scanArgs("--bootstrap", seeds[0], "--sasl-mechanism", "PLAIN", "--sasl-user", "alice",
			"--sasl-password", secret, "--tls-ca", pemFile, "--tls-cert", pemFile, "--tls-key", pemFile,
			"--delivery", "exactly-once"), args...)
	}
	expect(t, 0, "5 records; an open transaction holds back 1 offset", live(password, "--topic", "orders")...)
	expect(t, 0, "(live): 2 records\n", live(password, "--topic", "orders",
		"--since", fmt.Sprint(firstStamp+3000), "--until", fmt.Sprint(firstStamp+5000))...)
	expect(t, 3, "has no record", live(password, "--topic", "orders", "--since", "1s")...)
	const lost = `seq 3 (id "bob-3") at partition 0 offset 5 is not in the output`
	expect(t, 1, lost, live(password, "--topic", "orders", "--against", "enriched")...)
	expect(t, 1, lost, live(password, "--topic", "orders", "--against", kcatFile(t, output))...)
	expect(t, 2, `no topic "ordres"`, live(password, "--topic", "ordres")...)
	const wrong = "Xy7-not-the-password"
	o := expect(t, 4, "authentication with PLAIN failed", live(wrong, "--topic", "orders")...)
	if strings.Contains(o.stderr, wrong) {
		t.Error(o.stderr)
	}
	reads := strings.Fields("ApiVersions SASLHandshake SASLAuthenticate Metadata ListOffsets Fetch")
	for name := range requests.Range {
		if !slices.Contains(reads, name.(string)) {
			t.Errorf("the scan sent %s", name)
		}
	}
	if _, seen := requests.Load("Fetch"); !seen {
		t.Error("no request was seen")
	}
}
