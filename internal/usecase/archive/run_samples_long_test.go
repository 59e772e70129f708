//go:build long

package archive

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/reports"
)

var _ = addSamples(
	sample{"crowded", changedRun("v1/one", crowd)},
	sample{"service", storedRun("service")},
	sample{"interrupted", changedRun("v1/four", endWith(history.ProblemInterrupted, "the run was interrupted"))},
	sample{"node-died", changedRun("v1/four", endWith(history.ProblemNodeDied,
		"broker 2 died by itself:"+strings.Repeat("\n\tat kafka.server.KafkaRaftServer", 30)))},
)

// changedRun writes the page of a stored run after a change to its result.
func changedRun(fixture string, change func(*checker.Result)) func(*testing.T, string) string {
	return func(t *testing.T, dir string) string {
		copyOf(t, fixture, dir)
		stored, err := RewriteRun(dir)
		must(t, err)
		change(stored.Result)
		must(t, reports.RewriteRun(dir, stored.Result))
		return "report.html"
	}
}

// crowd stretches a reorder to 20 minutes, 200 partitions and 200 faults, and gives all a name that cannot be broken.
func crowd(r *checker.Result) {
	long := func(name string) string { return strings.Repeat("long_name_", 12) + name }
	r.Scenario = long("scenario")
	for _, a := range r.Anomalies {
		for _, e := range a.Examples {
			for i := range e.Records {
				record := &e.Records[i]
				record.Topic, record.Key = long(fmt.Sprint("topic", i)), long(record.Key)
				record.Producer, record.Consumer = long(record.Producer), long(record.Consumer)
				record.Partition += 190
				record.Offset += 1_000_000_000
			}
		}
	}
	t := &r.Timeline
	t.Bin = 1200 / float64(len(t.Acked))
	t.Changes, r.Faults, r.Performance.Partitions = nil, nil, nil
	for i := range 200 {
		now, kind := 6*float64(i), long(fmt.Sprint("fault", i%15))
		r.Faults = append(r.Faults, checker.Fault{
			Kind: kind, Landed: true, Fired: 1, Landings: 1, Exposed: 1_000_000, Firings: []checker.Firing{
				{Kind: kind, Start: now, End: now + 3, Landed: true, Proof: long("proof"), Recovery: new(1.5)},
			}})
		topic := long(fmt.Sprint("topic", i%2))
		r.Performance.Partitions = append(r.Performance.Partitions,
			checker.PartitionLoad{Topic: topic, Partition: int32(i), Records: 1_000_000})
		t.Lag = append(t.Lag, checker.Lag{Group: long("group"), Topic: topic, Partition: int32(i), Records: t.Acked})
		for partition := int32(i % 10); partition < 200; partition += 10 {
			t.Changes = append(t.Changes,
				checker.Change{Time: now, Topic: topic, Partition: partition, Leader: int32(i % 3), ISR: []int32{0, 1}},
				checker.Change{Time: now, Topic: topic, Partition: partition, Group: long(fmt.Sprint("group", i%3)),
					Owner: long(fmt.Sprint("consumer", i))})
		}
	}
}

// endWith makes a run inconclusive for a problem.
func endWith(code, text string) func(*checker.Result) {
	return func(r *checker.Result) {
		r.Verdict, r.Problems = checker.Inconclusive, []checker.Problem{{Code: code, Text: text}}
		r.Reasons = []string{text, "the history is cut short"}
		r.Anomalies = slices.DeleteFunc(r.Anomalies, func(a checker.Anomaly) bool { return a.Kind != "lost-write" })
		r.Anomalies[0].Kind = "unseen"
		if code != history.ProblemInterrupted {
			r.Anomalies = nil
		}
	}
}
