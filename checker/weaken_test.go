package checker

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

// weaknesses are the ways in which a history can hold no anomaly and prove nothing. Each has a part
// of the reason that it must get.
var weaknesses = map[string]string{
	"fault before the load":    "no record of the workload met",
	"fault after the load":     "no record of the workload met",
	"fault in a lull":          "no record of the workload met",
	"fault on a sentinel":      "no record of the workload met",
	"fault did not land":       "did not land",
	"faults left out":          "every planned fault was left out",
	"most of a mix missed":     "most of the mix",
	"added partitions unused":  "no record went to a partition",
	"repair failed":            "the repair of the fault",
	"most sends refused":       "most sends were refused",
	"only the harness's own":   "no record of the workload was acknowledged",
	"no key twice":             "no pair to compare",
	"polls of another group":   "polls name the group",
	"polls and no processing":  "cannot show one",
	"acks=1":                   "risk:lost-write",
	"unclean election":         "risk:lost-write",
	"retries reorder":          "risk:write-reorder",
	"round robin":              "risk:key-reorder",
	"a key moves":              "risk:key-reorder",
	"a key moves in an output": "risk:key-reorder",
	"stuck on one batch":       "stall=1",
}

// passingHistory returns a run that passes, or that run with a weakness. All that is random is
// drawn before the weakness is looked at, so that the two are twins.
func passingHistory(seed uint64, weakness string) *script {
	rng := rand.New(rand.NewPCG(seed, 2))
	is := func(name string) bool { return weakness == name }
	records := 20 + rng.IntN(150)
	keys := 1 + rng.IntN(6)
	partitions := 2 + rng.IntN(3)
	firings := 1 + rng.IntN(6)
	hit := rng.Perm(records)[:firings]
	moved := keys + rng.IntN(records-keys)
	order := rng.Perm(records)
	refused := records/2 + 1 + rng.IntN(records/2-1)
	missed := firings/2 + 1 + rng.IntN(firings-firings/2)

	s := newScript(weakness)
	s.header.Cluster.Kind = "embedded"
	s.header.Faults = []history.Fault{{Kind: []string{"kill", "mix"}[seed%2]}}
	s.header.Settings = map[string]map[string]string{
		"producer": {"acks": "all"},
		"topic":    {"partitions": fmt.Sprint(partitions), "replicas": "3"},
	}
	switch weakness {
	case "fault before the load", "fault after the load", "fault in a lull", "fault on a sentinel",
		"fault did not land":
		s.header.Faults[0].Kind = "kill"
	case "faults left out":
		s.header.Faults[0].LeftOut = "it needs real Kafka"
		hit = nil
	case "most of a mix missed":
		s.header.Faults[0].Kind = "mix"
	case "added partitions unused":
		s.header.Faults[0].Kind = "add-partitions"
	case "polls and no processing":
		s.header.Groups = nil
		s.header.Claim.Delivery = history.ExactlyOnce
	case "a key moves in an output":
		s.header.Groups[0].Output = "out"
	case "acks=1":
		s.header.Settings["producer"]["acks"] = "1"
	case "unclean election":
		s.header.Settings["topic"]["unclean.leader.election.enable"] = "true"
	case "retries reorder":
		s.header.Settings["producer"]["enable.idempotence"] = "false"
	case "round robin":
		s.header.Settings["producer"]["partitioner"] = "round-robin"
	}

	logs := make([]string, partitions)
	fired := 0
	fire := func() {
		fired++
		misses := is("fault did not land") || is("most of a mix missed") && fired <= missed
		proof := map[bool]string{true: "fail", false: "ok"}[misses]
		repair := map[bool]string{true: "fail", false: "ok"}[is("repair failed") && fired == missed]
		s.do("fault-start op=%d value=0 key=kind%[1]d; fault-proof op=%[1]d outcome=%s", fired, proof)
		s.do("fault-end op=%d outcome=%s", fired, repair)
	}
	deliver := func(id, partition int, key string, during func()) {
		place := fmt.Sprintf("%d @%d partition=%d", id, len(strings.Fields(logs[partition])), partition)
		s.do("send %d key=%s", id, key)
		during()
		s.do("sent %s", place)
		logs[partition] += fmt.Sprint(" ", id)
		switch {
		case is("polls and no processing"):
			s.do("poll %s group=", place)
		case is("a key moves in an output"):
			s.do("process %d @%[1]d topic=out partition=%d", id, map[bool]int{true: 1}[id == moved+1])
		case is("stuck on one batch") && id == moved+1:
			s.do("wait 40; process 1 @0; wait 40; probe; consume %s", place)
		default:
			s.do("consume %s", place)
		}
	}
	if is("fault before the load") {
		fire()
	}
	for i := range records {
		key := fmt.Sprint("k", i%keys)
		partition := i % keys % partitions
		during := func() {}
		for _, at := range hit {
			switch {
			case at != i, is("fault before the load"), is("fault after the load"):
			case is("fault in a lull"):
				fire()
			case is("fault on a sentinel"):
				deliver(1000+i, 0, history.HarnessKeyPrefix+"0", fire)
			default:
				during = fire
			}
		}
		switch {
		case is("no key twice"):
			key = fmt.Sprint("k", i)
		case is("only the harness's own"):
			key = fmt.Sprint(history.HarnessKeyPrefix, partition)
		case is("a key moves") && i == moved:
			partition = (partition + 1) % partitions
		case is("polls of another group") && i == moved:
			s.do("poll 1 @0 client=other group=h")
		case is("most sends refused") && order[i] < refused:
			s.do("send %d key=%s", i+1, key)
			during()
			s.do("sent %d outcome=fail", i+1)
			continue
		}
		deliver(i+1, partition, key, during)
	}
	if is("fault after the load") {
		fire()
	}
	s.do("phase text=recovered")
	s.log("t", logs)
	if is("polls and no processing") {
		for _, line := range s.lines {
			if line["type"] == "drained" {
				line["type"] = "phase"
				line["text"] = history.PhaseRecovered
			}
		}
	}
	return s
}

func TestNoWeakenedHistoryPasses(t *testing.T) {
	for seed := range uint64(20) {
		if _, result := passingHistory(seed, "").outcome(t, allChecks()); result.Verdict != Pass {
			t.Fatalf("seed %d: the passing twin is %s", seed, summarize(result))
		}
		for weakness, want := range weaknesses {
			_, result := passingHistory(seed, weakness).outcome(t, allChecks())
			verdict := map[bool]string{true: Violation, false: Inconclusive}[weakness == "stuck on one batch"]
			if got := summarize(result); result.Verdict != verdict || !strings.Contains(got, want) {
				t.Errorf("seed %d, %s: got %s, want %s with %q", seed, weakness, got, verdict, want)
			}
		}
	}
}

// A Jepsen history is weakened by failing the only poll that returned some of its records.
func TestNoHistoryPassesOnAFailedPoll(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 3))
		records := 3 + rng.IntN(60)
		failed := rng.IntN(records)
		for _, outcome := range []string{":ok", ":fail", ":info"} {
			var edn strings.Builder
			for i := range records {
				fmt.Fprintf(&edn, "{:type :invoke, :process 0, :f :send, :value [[:send 1 %d]]}\n", i)
				fmt.Fprintf(&edn, "{:type :ok, :process 0, :f :send, :value [[:send 1 [%d %[1]d]]]}\n", i)
				fmt.Fprintf(&edn, "{:type :invoke, :process 1, :f :poll, :value [[:poll]]}\n")
				fmt.Fprintf(&edn, "{:type %s, :process 1, :f :poll, :value [[:poll {1 [[%d %[2]d]]}]]}\n",
					map[bool]string{true: outcome, false: ":ok"}[i == failed], i)
			}
			want := map[bool]string{true: Pass, false: "inconclusive unseen=1"}[outcome == ":ok"]
			got := summarize(judgeBytes(t, []byte(edn.String()), Options{}, allChecks()))
			if !strings.HasPrefix(got, want) {
				t.Errorf("seed %d, with %s: got %s, want %s", seed, outcome, got, want)
			}
		}
	}
}
