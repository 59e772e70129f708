package checker

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// timedSend is a send of a made-up load. Its times are in milliseconds. An end of 0 is none, as is an effect of 0.
type timedSend struct {
	partition         int32
	sent, end, effect int64
	outcome           history.Outcome
}

// judgeLoad writes the sends of one producer, which are in order, and returns their result.
func judgeLoad(t *testing.T, settings map[string]string, sends []timedSend, more ...history.Event) *Result {
	t.Helper()
	var file bytes.Buffer
	w, _ := history.NewWriter(&file, history.Header{
		Claim:    history.Claim{Delivery: history.AtLeastOnce, Order: history.NoOrder},
		Cluster:  history.Cluster{Driven: true},
		Settings: map[string]map[string]string{"producer": settings},
		Scopes:   map[string]history.Scope{"producer": {Role: history.RoleProducer}},
		Groups:   []history.Group{{Name: "g", Topics: []string{"t"}}},
		Faults:   []history.Fault{{Kind: "kill"}},
	})
	events := more
	for i, s := range sends {
		e := history.Event{
			ID: uint64(i + 1), Client: w.Name("p"), Topic: w.Name("t"), Key: w.Name(string('a' + s.partition)),
			Seq: int64(i + 1), Partition: s.partition, Offset: int64(i),
		}
		add := func(kind history.Type, at int64) {
			if e.Type, e.Time = kind, time.Duration(at)*time.Millisecond; at > 0 {
				events = append(events, e)
			}
		}
		add(history.Send, s.sent)
		e.Outcome = s.outcome
		add(history.Sent, s.end)
		e.Client, e.Group = w.Name("c"), w.Name("g")
		add(history.Process, s.effect)
	}
	slices.SortStableFunc(events, func(x, y history.Event) int { return int(x.Time - y.Time) })
	for _, e := range events {
		w.Append(e)
	}
	_ = w.Close()
	return judgeBytes(t, file.Bytes(), Options{}, nil)
}

// longestStall tries every pair of moments. A wait runs from its first time to its second, and the third is 1 if it
// got done. One that failed goes on until a wait that begins within a second, unless one got done before.
func longestStall(waits [][3]int64) (longest int64) {
	doneWithin := func(from, to int64) func([3]int64) bool {
		return func(w [3]int64) bool { return w[2] == 1 && from <= w[1] && w[1] < to }
	}
	for _, w := range waits {
		for _, other := range waits {
			if w[2] == 0 && other[1] > w[1] && other[0] > w[1] && other[0] <= w[1]+1000 &&
				!slices.ContainsFunc(waits, doneWithin(w[1], other[0])) {
				waits = append(waits, [3]int64{w[1], other[0], -1})
			}
		}
	}
	for _, last := range waits {
		from := last[1]
		for moved := last[2] >= 0; moved; {
			moved = false
			for _, w := range waits {
				if w[0] < from && w[1] >= from {
					from, moved = w[0], true
				}
			}
		}
		for _, w := range waits {
			if w[2] == 1 && w[1] < last[1] {
				from = max(from, w[1])
			}
		}
		longest = max(longest, last[1]-from)
	}
	return longest
}

func TestStallsAgreeWithTheirDefinition(t *testing.T) {
	for seed := range uint64(*histories) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var sends []timedSend
		var writes, reads [3][][3]int64
		now := int64(0)
		for range 1 + rng.IntN(25) {
			now += 1 + rng.Int64N([]int64{50, 1500}[rng.IntN(2)])
			s := timedSend{partition: rng.Int32N(3), sent: now, outcome: history.OK}
			s.end = now + 1 + rng.Int64N([]int64{20, 3000}[rng.IntN(2)])
			done := int64(1)
			if rng.IntN(3) == 0 {
				s.outcome, done = []history.Outcome{history.Fail, history.Unknown}[rng.IntN(2)], 0
			} else if rng.IntN(10) > 0 {
				s.effect = s.end + 1 + rng.Int64N(2000)
				reads[s.partition] = append(reads[s.partition], [3]int64{s.end, s.effect, 1})
			}
			writes[s.partition] = append(writes[s.partition], [3]int64{s.sent, s.end, done})
			sends = append(sends, s)
		}
		got := judgeLoad(t, nil, sends).Availability
		wantWrite := max(longestStall(writes[0]), longestStall(writes[1]), longestStall(writes[2]))
		wantRead := max(longestStall(reads[0]), longestStall(reads[1]), longestStall(reads[2]))
		if got.LongestWriteStall != seconds(1000*wantWrite) || got.LongestReadStall != seconds(1000*wantRead) {
			t.Fatalf("seed %d: got %+v, want %d ms and %d ms of %+v", seed, got, wantWrite, wantRead, sends)
		}
	}
}

// One send in a thousand is slow, and the producer makes no other meanwhile: for a third of the load.
func TestABlockedProducerCannotHideAnOutage(t *testing.T) {
	var sends []timedSend
	for now := int64(10); now < 15_000; now += 10 {
		s := timedSend{sent: now, end: now + 2, outcome: history.OK}
		if now == 5000 {
			s.end, now = 10_000, 10_000
		}
		sends = append(sends, s)
	}
	result := judgeLoad(t, map[string]string{"rate": "100", "count": "1"}, sends,
		history.Event{Type: history.FaultStart, Op: 1, Time: 4990 * time.Millisecond},
		history.Event{Type: history.FaultEnd, Op: 1, Time: 10 * time.Second, Outcome: history.OK})
	near := func(got, want float64) bool { return math.Abs(got-want) <= 0.03*want }
	all, fault := result.Availability, result.Faults[0].Availability
	if !near(all.Latency.P99, 4.85) || !near(all.LatencyBefore.P99, 0.002) || all.LongestWriteStall != 5 {
		t.Errorf("the run has %+v", all)
	}
	if !near(fault.Latency.P50, 2.5) || fault.LongestWriteStall != 5 {
		t.Errorf("the fault has %+v", fault)
	}
}

// waitsWhenDue lists how long each send waited, and each that a producer with a rate of 100 did not make because it
// was waiting for its last.
func waitsWhenDue(sends []timedSend) (waits []int64) {
	for i, s := range sends {
		waits = append(waits, s.end-s.sent)
		blockedUntil := s.end
		if i+1 < len(sends) {
			blockedUntil = min(s.end, sends[i+1].sent)
		}
		for due := s.sent + 10; due+10 <= blockedUntil && blockedUntil-s.sent >= 100; due += 10 {
			waits = append(waits, s.end-due)
		}
	}
	slices.Sort(waits)
	return waits
}

func TestLatencyAgreesWithItsDefinition(t *testing.T) {
	for seed := range uint64(*histories) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var sends []timedSend
		now := int64(0)
		for range 1 + rng.IntN(200) {
			now += 1 + rng.Int64N([]int64{20, 20, 20, 1500}[rng.IntN(4)])
			end := now + 1 + rng.Int64N([]int64{20, 20, 3000}[rng.IntN(3)])
			sends = append(sends, timedSend{sent: now, end: end, outcome: history.OK})
		}
		got := judgeLoad(t, map[string]string{"rate": "100", "count": "1"}, sends).Availability.Latency
		waits := waitsWhenDue(sends)
		for quantile, got := range map[float64]float64{0.5: got.P50, 0.99: got.P99} {
			// The histogram's buckets are a few per cent wide.
			want := float64(waits[int(math.Ceil(quantile*float64(len(waits))))-1]) / 1000
			if math.Abs(got-want) > 0.03*want {
				t.Fatalf("seed %d: the quantile %v is %v, want %v", seed, quantile, got, want)
			}
		}
	}
}

func TestALoadThatIsFarBelowItsRateShowsNoLatency(t *testing.T) {
	for rate, want := range map[string]string{"0.2": Pass, "100": Inconclusive} {
		s := newScript(rate)
		s.set("producer", "rate", rate)
		s.do("claim at-least-once key max-latency=1; phase text=load; write 1 @0; wait 10; write 2 @1")
		s.do("phase text=heal; consume 1 @0; consume 2 @1; log 1 2")
		if got, result := s.outcome(t, allChecks()); got != want {
			t.Errorf("at a rate of %s: got %s, %v", rate, got, result.Reasons)
		}
	}
}
