package checker

import (
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/racks"
)

func TestAGroupThatNamesItsRackPassesOnlyIfAFollowerThereServed(t *testing.T) {
	for read, want := range map[string]string{
		"follower-read key=b value=2":             Pass,
		"follower-read key=c value=3":             Inconclusive,
		"follower-read key=b value=2 topic=other": Inconclusive,
		"wait 1": Inconclusive,
	} {
		s := newScript(read)
		s.header.Version, s.header.Cluster.Driven, s.header.Groups[0].Scope = 4, true, "consumer"
		s.set("consumer", "client.rack", "b")
		s.do("write 1 @0; write 2 @1; %s; consume 1 @0; consume 2 @1; log 1 2", read)
		got, result := s.outcome(t, allChecks())
		if got != want || want != Pass && !strings.Contains(result.Reasons[0], "no follower in that rack") {
			t.Errorf("%s: got %s, %v", read, got, result.Reasons)
		}
	}
}

func TestAStallHasTheCauseThatTheHistoryShows(t *testing.T) {
	const write = "write 1 @0; leader value=1 text=1,2; fault-start op=1 key=kill value=0; fault-target op=1 value="
	const rest = "; send 2; wait 15; sent 2 @1; fault-end op=1; consume 1 @0; consume 2 @1; log 1 2"
	const read = "write 1 @0; write 2 @1; consume 1 @0; wait 15; "
	for lines, want := range map[string][2]causes.Code{
		write + "1" + rest: {causes.LeaderDown, causes.LeaderDown},
		write + "2" + rest: {},
		write + "1 seq=1; fault-target op=1 value=2 seq=2" + rest:  {},
		write + "2 seq=1; fault-target op=1 value=1 seq=2" + rest:  {causes.LeaderDown, causes.LeaderDown},
		read + "assign value=2; consume 2 @1; log 1 2":             {"", causes.Rebalance},
		read + "assign value=2 partition=1; consume 2 @1; log 1 2": {},
		read + "assign value=2 group=h; consume 2 @1; log 1 2":     {},
		read + "consume 2 @1; log 1 2":                             {},
	} {
		s := newScript(lines)
		s.header.Version, s.header.Faults = 4, []history.Fault{{Kind: "kill"}}
		s.header.FaultKinds = map[string]history.FaultKind{"kill": {Traits: []history.Trait{history.StopsNodes}}}
		s.do("%s", lines)
		_, result := s.outcome(t, allChecks())
		if a := result.Availability; [2]causes.Code{a.WriteStallCause, a.ReadStallCause} != want {
			t.Errorf("%s: got %+v, want %v", lines, a, want)
		}
	}
}

func TestTheRisksOfAPlatform(t *testing.T) {
	two := racks.Layout{
		{Name: "a", Brokers: []int32{1, 3}, Controllers: []int32{101}}, {Name: "B", Brokers: []int32{2, 4}},
	}
	three := append(two[:2:2], racks.Rack{Name: "c", Brokers: []int32{5}})
	uncontrolled := map[string]string{"controlled.shutdown.enable": "false", "broker.session.timeout.ms": "18000"}
	for _, test := range []struct {
		racks racks.Layout
		fault history.Fault
		want  string
	}{
		{two, history.Fault{Target: "rack:b", For: time.Minute}, "too few replicas"},
		{two, history.Fault{Target: "rack:b", For: time.Second}, ""},
		{three, history.Fault{Target: "rack:b", For: time.Minute}, ""},
		{three, history.Fault{Target: "rack:a", For: time.Minute}, "most controllers"},
		{nil, history.Fault{Config: uncontrolled}, "until its session ends"},
		{nil, history.Fault{Config: map[string]string{"controlled.shutdown.enable": "false"}}, ""},
		{nil, history.Fault{Config: map[string]string{"unclean.leader.election.enable": "true"}}, "become the leader"},
	} {
		test.fault.Kind = "stop"
		var got string
		for _, risk := range Risks(history.Header{
			Claim: history.Claim{Delivery: history.AtLeastOnce, Order: history.NoOrder, MaxUnavailable: 10},
			Racks: test.racks, Faults: []history.Fault{test.fault},
			FaultKinds: map[string]history.FaultKind{"stop": {Traits: []history.Trait{history.StopsNodes}}},
			Settings:   map[string]map[string]string{"topic": {"replicas": "3", "min.insync.replicas": "2"}},
		}) {
			got += risk.Why
		}
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %q, want %q", test.fault, got, test.want)
		}
	}
}
