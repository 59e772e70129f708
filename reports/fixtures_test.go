package reports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

func passing() *checker.Result {
	return &checker.Result{
		Version: 1, HistoryVersion: 2, Verdict: checker.Pass, Scenario: "keyed", Seed: 7,
		Cluster: history.Cluster{
			Kind: "docker", Kafka: "4.3.1", Image: "apache/kafka:4.3.1", Driven: true, Replicates: true,
		},
		Claim:  history.Claim{Delivery: "at-least-once", Order: "key"},
		Counts: checker.Counts{Sent: 40000, Acked: 39990, Unknown: 10, Processed: 39995},
		Checks: []checker.Check{
			{Name: "key-order", Examined: 39995},
			{Name: "transactions", NotApplicable: "none was begun"},
		},
		Faults: []checker.Fault{
			{Kind: "kill", Target: "leader", Landed: true, Fired: 2, Landings: 1, Exposed: 1500,
				Firings: []checker.Firing{
					{Kind: "kill", Target: "node 2", Start: 1, End: 2, Landed: true,
						Proof: "exit status 137", Recovery: new(4.25)},
					{Kind: "kill", Target: "node 3", Start: 3, End: 3.5, Proof: "it was already down"},
				}},
			{Kind: "isolate", LeftOut: "no packet filter"},
		},
		Rerun: []string{"--seed", "7"},
		Performance: checker.Performance{Throughput: 5, Partitions: []checker.PartitionLoad{{Topic: "t"}, {Topic: "u"}},
			Groups: []checker.GroupPerformance{
				{Name: "g", Consumers: []checker.ConsumerLoad{{Name: "c0"}}, Blocked: &checker.Blocked{Key: "k7"}},
			}},
		Settings: map[string]map[string]string{"producer": {"acks": "all"}},
		Timeline: checker.Timeline{
			Bin: 1, Acked: []int64{9, 2, 7, 9}, Failed: make([]int64, 4),
			Unknown: []int64{0, 3, 0, 0}, Processed: []int64{8, 1, 9, 9},
			Changes: []checker.Change{
				{Topic: "t", Leader: 1, ISR: []int32{1, 2}},
				{Topic: "t", Group: "g", Owner: "c0"},
			},
			Moves: []checker.Move{{Key: "k7"}},
		},
	}
}

func violating() *checker.Result {
	r := passing()
	r.Verdict = checker.Violation
	r.Scenario = "add-partitions"
	r.Anomalies = []checker.Anomaly{
		{Kind: "key-split", Count: 31, Allowed: true, Meaning: "One key is in several partitions."},
		{Kind: "key-reorder", Count: 1212, Meaning: "A key's records were processed out of order.",
			Examples: []checker.Example{{
				Summary: "Key k7: record 12 was processed before record 11.", Time: 1.5, Events: []int64{70, 81},
				Faults: []string{"kill node 2"}, Page: "order 1.html",
				Records: []checker.Record{
					{ID: 11, Key: "k7", Producer: "p0", Seq: 4, Partition: 1, Offset: 9001,
						Sent: new(1.25), Processed: new(1.75)},
					{ID: 12, Key: "k7", Producer: "p0", Seq: 5, Partition: 4, Offset: -1,
						Sent: new(1.26), Processed: new(1.5)},
				},
			}}},
	}
	r.Pages = map[string][]byte{"order 1.html": []byte("<p>detail")}
	return r
}

func inconclusiveRun() *checker.Result {
	r := passing()
	r.Verdict = checker.Inconclusive
	r.Reasons = []string{"the final read did not finish"}
	r.Cluster = history.Cluster{Kind: "embedded", Driven: true}
	return r
}

// everyOutcome has an entry for each outcome, with the passing one first.
func everyOutcome() Suite {
	return Suite{Entries: []Entry{
		{Scenario: "keyed", Kafka: "4.3.1", Dir: "keyed", Expected: "pass",
			Status: AsExpected, Seconds: 21.5, Result: passing()},
		{Scenario: "add-partitions", Kafka: "4.3.1", Dir: "add-partitions", Expected: "violation: key-reorder",
			Status: AsExpected, Seconds: 9, Result: violating()},
		{Scenario: "cut-short", Expected: "inconclusive", Status: AsExpected, Seconds: 2, Result: inconclusiveRun()},
		{Scenario: "acks-1-failover", Expected: "violation: lost-write",
			Status: Skipped, Detail: "it needs replication"},
		{Scenario: "commit-after", Expected: "pass",
			Status: Unexpected, Detail: "no verdict was reached", Seconds: 130, Result: inconclusiveRun()},
		{Scenario: "payments", Kafka: "4.3.1", Dir: "payments", Expected: "pass",
			Status: Unexpected, Detail: "the claim broke", Seconds: 8, Result: violating()},
		{Scenario: "retry-duplicate", Expected: "pass",
			Status: Errored, Detail: "node 1 did not start\nERROR no space left", Seconds: 1},
	}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func verdictOf(t *testing.T, r *checker.Result) string {
	t.Helper()
	var out strings.Builder
	must(t, WriteVerdict(&out, r, "", false))
	return out.String()
}

func pageOf(t *testing.T, r *checker.Result) string {
	t.Helper()
	dir := t.TempDir()
	must(t, WriteRun(dir, r))
	return read(t, dir, "report.html")
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.1500s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("found %q in %.200q", part, text[max(0, i-80):])
		}
	}
}
