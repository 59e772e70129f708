package reports

import (
	"reflect"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// lostInFailover is a run with a back end, a fault and a scope that no code knows by name.
func lostInFailover(kind history.FaultKind) *checker.Result {
	r := passing()
	r.Verdict = checker.Violation
	r.Cluster = history.Cluster{Kind: "toy", Driven: true, Replicates: true}
	r.Settings = map[string]map[string]string{
		"writers": {"acks": "1"},
		"topic":   {"replicas": "1", "min.insync.replicas": "2"},
	}
	r.Scopes = map[string]history.Scope{"writers": {Role: history.RoleProducer, Program: "toy-client"}}
	r.Faults = []checker.Fault{{Kind: "melt", Firings: []checker.Firing{
		{Kind: "melt", Target: "the hot one", Start: 1, End: 3, Landed: true, Brokers: []int32{1}, FaultKind: kind},
	}}}
	r.Timeline.Changes = []checker.Change{{Leader: 1}, {Leader: 2, Time: 2}}
	r.Anomalies = []checker.Anomaly{{Kind: "lost-write", Count: 1, Examples: []checker.Example{
		{Summary: "record 1 is gone", Records: []checker.Record{{ID: 1, Acked: new(1.5)}}},
	}}}
	return r
}

func TestANewBackEndAndFaultGetARightPage(t *testing.T) {
	r := lostInFailover(history.FaultKind{Effect: "melted"})
	want := &Diagnosis{
		Anomaly: "lost-write", Example: "record 1 is gone", Proven: true,
		Cause: "With acks=1, broker 1 acknowledged records that its followers did not have; it was melted, " +
			"and broker 2 became the leader without them.",
		Advice: "Have the leader wait for its in-sync replicas before it acknowledges.",
		Fix:    []string{"acks=all", "enable.idempotence=true"},
	}
	if got := Diagnose(r); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	has(t, pageOf(t, r), "it was melted", "<dt>Seed</dt>", "writers toy-client", "# the producer&#39;s properties")

	r = lostInFailover(history.FaultKind{Traits: []history.Trait{history.WipesDisk}})
	has(t, Diagnose(r).Cause, "were wiped at once (the hot one)")
	r.Cluster.Replicates = false
	has(t, verdictOf(t, r), "toy (it tests clients, not brokers)")
}

func TestAPassHasNoDiagnosis(t *testing.T) {
	if d := Diagnose(passing()); d != nil {
		t.Error(d)
	}
}

func TestWhatIsUncheckedShowsInEveryFormat(t *testing.T) {
	const unchecked = "key-order: the effects of g are in no log"
	r := passing()
	r.Unchecked = []string{unchecked}
	dir := t.TempDir()
	must(t, WriteSuite(dir, Suite{Entries: []Entry{{Status: AsExpected, Result: r}}}))
	for _, shown := range []string{
		verdictOf(t, r), pageOf(t, r),
		read(t, dir, "junit.xml"), read(t, dir, "summary.md"), read(t, dir, "index.html"),
	} {
		has(t, shown, unchecked)
	}
}

func TestAnErrorIsNotRepeatedAsAReason(t *testing.T) {
	const stored = `{"version": 1, "totals": {}, "runs": [{
		"expected": "violation: lost-write", "status": "error", "detail": "no disk",
		"result": {"reasons": ["no disk", "the history is cut short"]}
	}]}`
	s, err := ReadSuiteJSON([]byte(stored))
	must(t, err)
	e := s.Entries[0]
	reasons := viewEntry(e).Reasons
	if e.ExpectedVerdict != checker.Violation || !reflect.DeepEqual(reasons, []string{"the history is cut short"}) {
		t.Errorf("it expects %q, and has the reasons %q", e.ExpectedVerdict, reasons)
	}
}

func TestACauseRestsOnTheSettingsOfItsOwnProducer(t *testing.T) {
	r := lostInFailover(history.FaultKind{})
	r.Settings["writers"] = map[string]string{"acks": "all", "client": "java@4.3.1", "defaults": "library"}
	r.Settings["writers 2"] = map[string]string{"acks": "1", "client": "librdkafka@2.3.0", "defaults": "library"}
	r.Scopes = map[string]history.Scope{
		"writers":   {Role: history.RoleProducer, Program: "java@4.3.1", Clients: []string{"p"}},
		"writers 2": {Role: history.RoleProducer, Program: "librdkafka@2.3.0", Clients: []string{"q"}},
	}
	lost := &r.Anomalies[0].Examples[0].Records[0]
	lost.Producer = "q.2"
	has(t, Diagnose(r).Cause+Diagnose(r).Advice, "With acks=1", "In entry 2 of the producers: have the leader wait")
	lost.Producer = "p"
	if d := Diagnose(r); d.Proven {
		t.Errorf("another producer's acks are blamed: %+v", d)
	}

	r.Anomalies = []checker.Anomaly{{Kind: "key-reorder", Count: 1, Examples: []checker.Example{{
		Records: []checker.Record{{ID: 1, Key: "k", Producer: "p"}, {ID: 2, Key: "k", Producer: "q", Partition: 2}},
	}}}}
	has(t, Diagnose(r).Cause, "p (java@4.3.1, murmur2) put key k in partition 0, and q (librdkafka@2.3.0, crc32) in")
	has(t, Diagnose(r).Fix[0], "producers: [{}, {defaults: ordeal, partitioner: murmur2}]")
	has(t, pageOf(t, r), "writers java@4.3.1, writers 2 librdkafka@2.3.0")
}
