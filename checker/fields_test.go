package checker

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

const faultAroundAWrite = "send 1; fault-start op=1 value=0 key=; %s; fault-proof op=1; fault-end op=1; " +
	"sent 1 @0; write 2 @1; consume 1 @0; consume 2 @1; phase text=recovered; log 1 2"

func TestAFaultIsKnownByItsTraitsAndNotByItsName(t *testing.T) {
	for _, c := range []struct {
		kind      string
		traits    []history.Trait
		verdict   string
		incidents int
	}{
		{"toy", nil, Pass, 1},
		{"toy", []history.Trait{history.CrashesClients}, Pass, 0},
		{"toy", []history.Trait{history.AddsPartitions}, Inconclusive, 1},
		{"crash-consumer", nil, Pass, 1},
	} {
		s := newScript("")
		s.header.Version = 2
		s.header.Settings = map[string]map[string]string{"topic": {"partitions": "1"}}
		s.header.Faults = []history.Fault{{Kind: c.kind}}
		s.header.FaultKinds = map[string]history.FaultKind{c.kind: {Traits: c.traits}}
		s.do(faultAroundAWrite, "fault-target op=1 value=3; crash client=other")
		_, result := s.outcome(t, allChecks())
		if result.Verdict != c.verdict || len(result.Incidents) != c.incidents {
			t.Errorf("%+v: %s, with %+v", c, summarize(result), result.Incidents)
		}
		firing := result.Faults[0].Firings[0]
		if !slices.Equal(firing.Brokers, []int32{3}) || !slices.Equal(firing.Traits, c.traits) {
			t.Errorf("%+v: the firing is %+v", c, firing)
		}
	}
}

func TestOnlyAClusterWithoutReplicationIsToldToUseRealKafka(t *testing.T) {
	for cluster, want := range map[history.Cluster]bool{
		{Kind: "toy", Driven: true}:                   true,
		{Kind: "toy", Driven: true, Replicates: true}: false,
		{}: false,
	} {
		s := newScript("")
		s.header.Version = 2
		s.header.Cluster = cluster
		s.header.Settings = map[string]map[string]string{"writers": {"acks": "1"}}
		s.header.Scopes = map[string]history.Scope{"writers": {Role: history.RoleProducer}}
		s.do("write 1 @0; write 2 @1; consume 1 @0; consume 2 @1; log 1 2")
		_, result := s.outcome(t, allChecks())
		got := summarize(result)
		if !strings.HasPrefix(got, "inconclusive risk:lost-write") || strings.Contains(got, "real Kafka") != want {
			t.Errorf("%+v: %s", cluster, got)
		}
	}
}

func TestALibraryWithUnknownDefaultsCannotPass(t *testing.T) {
	s := newScript("")
	s.header.Settings = map[string]map[string]string{"producer": {"defaults": "library", "client": "exec:/x"}}
	s.do("write 1 @0; write 2 @1; consume 1 @0; consume 2 @1; log 1 2")
	if _, result := s.outcome(t, allChecks()); result.Verdict != Inconclusive || len(result.Risks) > 0 {
		t.Error(summarize(result))
	}
}

func TestTheLastProblemIsAlwaysListed(t *testing.T) {
	s := newScript("")
	for range 2 * maxReasons {
		s.do("problem key=%s text=early", history.ProblemFaultFailed)
	}
	s.do("problem key=%s text=last", history.ProblemNodeDied)
	_, result := s.outcome(t, allChecks())
	want := Problem{Code: history.ProblemNodeDied, Text: "last"}
	if len(result.Problems) != maxReasons || result.Problems[maxReasons-1] != want {
		t.Error(result.Problems)
	}
}

func TestAnOldResultGetsItsFields(t *testing.T) {
	const stored = `{
		"version": 1,
		"cluster": {"kind": "external"},
		"settings": {"consumer": {"name": "a"}, "consumer b-a": {"name": "b-a", "commit": "auto"}},
		"price": {"groups": [{"name": "ordeal-x-a"}, {"name": "ordeal-x-b-a"}]},
		"faults": [{"firings": [{"kind": "wipe-disk", "target": "controller 1, broker 2, broker 13"}]}]
	}`
	var r Result
	if err := json.Unmarshal([]byte(stored), &r); err != nil {
		t.Fatal(err)
	}
	if !r.Cluster.Shared || r.GroupSetting("ordeal-x-b-a", "commit") != "auto" {
		t.Errorf("%+v, %+v", r.Cluster, r.Groups)
	}
	if f := r.Faults[0].Firings[0]; !f.Has(history.WipesDisk) || !slices.Equal(f.Brokers, []int32{2, 13}) {
		t.Errorf("%+v", f)
	}
}
