package scan

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/clusters/connection"
	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
)

// numbered returns a record of the key k. Its time is in seconds.
func numbered(partition int32, offset, seq, second int64) *kgo.Record {
	return &kgo.Record{
		Topic: "orders", Partition: partition, Offset: offset, Timestamp: time.Unix(second, 0), Key: []byte("k"),
		Value: fmt.Appendf(nil, `{"id":"k%d","seq":%d}`, seq, seq),
	}
}

func kcatOf(records ...*kgo.Record) (text []byte) {
	for _, r := range records {
		text = dumptest.AppendKcat(text, r)
	}
	return text
}

func TestAClockThatRunsAheadDoesNotEndTheWindow(t *testing.T) {
	records := []*kgo.Record{
		numbered(0, 0, 1, 10), numbered(0, 1, 2, 11), numbered(0, 2, 3, 9000), numbered(0, 3, 4, 13),
		numbered(0, 4, 6, 14), numbered(0, 5, 9, 200),
	}
	fromDump := request(kcatOf(records...))
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if err := client.ProduceSync(t.Context(), records...).FirstErr(); err != nil {
		t.Fatal(err)
	}
	live := request(nil)
	live.Files, live.Topic, live.Connection = nil, "orders", connection.Flags{Bootstrap: fake.ListenAddrs()[0]}
	for _, r := range []Request{fromDump, live} {
		r.Window = topiccheck.Window{Until: time.Unix(100, 0)}
		got := mustRun(t, r)
		if got.Verdict != checker.Violation || got.Counts.Records != 5 || got.Anomalies[0].Count != 1 {
			t.Errorf("%v: %s of %d records, with %v", r.Files, got.Verdict, got.Counts.Records, got.Anomalies)
		}
	}
}

func TestAnInputsUnreadCopyProvesNothingOfTheOutput(t *testing.T) {
	var records []*kgo.Record
	for i, seq := range []int64{1, 2, 3, 1, 4, 3} {
		records = append(records, numbered(0, int64(i), seq, int64(10+i)))
	}
	output := filepath.Join(t.TempDir(), "output")
	if err := os.WriteFile(output, kcatOf(records...), 0o666); err != nil {
		t.Fatal(err)
	}
	late := request(kcatOf(records[1:]...))
	late.Fields.SeqPath = ""
	early := request(kcatOf(records...))
	early.Window.Until = time.Unix(15, 0)
	for _, r := range []Request{late, early} {
		r.Against = output
		r.Claim.Allow = []string{topiccheck.DuplicateWrite}
		if got := mustRun(t, r); got.Verdict != checker.Inconclusive {
			t.Error(got.Verdict, got.Anomalies)
		}
	}
}
