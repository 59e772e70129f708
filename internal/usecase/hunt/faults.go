package hunt

import (
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// addFault adds the least tried of a few faults, drawn from those of a mix and the scenario's user-defined ones. One
// time in three it adds the favoured kind.
func (g *generator) addFault(s *scenarios.Scenario) {
	setup := s.Setup()
	candidates, err := nemesis.DrawMix(setup, g.host, g.rng.Int64())
	if err != nil {
		return
	}
	for _, f := range g.base.Faults {
		if f.Traits().UserDefined {
			candidates = append(candidates, f)
		}
	}
	candidates = slices.DeleteFunc(append(candidates, nemesis.ThrottleClients()), g.leavesOut)
	draws := 8
	favoured := slices.IndexFunc(candidates, func(f nemesis.Fault) bool { return f.Traits().Favoured })
	if favoured >= 0 && g.rng.IntN(3) == 0 {
		candidates, draws = candidates[favoured:favoured+1], 1
	}
	var best nemesis.Fault
	for i := range draws {
		f := pick(g.rng, candidates...).Vary(setup, g.rng)
		if i == 0 || g.tried[f.Variant()] < g.tried[best.Variant()] {
			best = f
		}
	}
	g.tried[best.Variant()]++
	g.schedule(s, best)
}

// provoke gives each fault on a rare request one that makes clients send it, and repeats both, so that they meet. It
// drops the fault if the scenario can have no such other.
func (g *generator) provoke(s *scenarios.Scenario) {
	candidates, _ := nemesis.DrawMix(s.Setup(), g.host, g.rng.Int64()) // With none, such faults are dropped.
	var kept []nemesis.Fault
	for _, f := range s.Faults {
		needed := f.Traits().Needs
		if needed == "" {
			kept = append(kept, f)
			continue
		}
		at := slices.IndexFunc(candidates, func(c nemesis.Fault) bool { return c.Kind == needed })
		if at < 0 {
			continue
		}
		f.At, f.When, f.Every = new(time.Duration), "", f.For+300*time.Millisecond
		kept = append(kept, f)
		repeats := func(other nemesis.Fault) bool { return other.Kind == needed && other.Every > 0 }
		if !slices.ContainsFunc(slices.Concat(s.Faults, kept), repeats) {
			provoker := candidates[at]
			provoker.At = new(300 * time.Millisecond)
			provoker.For = pick(g.rng, 200*time.Millisecond, 500*time.Millisecond)
			provoker.Every = 2 * provoker.For
			kept = append(kept, provoker)
		}
	}
	s.Faults = kept
}

func (g *generator) leavesOut(f nemesis.Fault) bool { return g.ownRunOnly && !f.StaysInRun() }

// withoutOrphans drops each fault that waits for a moment which no other brings about any more. It would wait out its
// time limit, and hold up the whole round.
func withoutOrphans(faults []nemesis.Fault) []nemesis.Fault {
	return slices.DeleteFunc(slices.Clone(faults), func(f nemesis.Fault) bool {
		causes := func(other nemesis.Fault) bool {
			inTime := other.At == nil || f.At == nil || *other.At >= *f.At
			return other.Traits().Causes == f.When && other.When == "" && inTime
		}
		return f.When != "" && f.When != nemesis.OnCommit && !slices.ContainsFunc(faults, causes)
	})
}

// addLatency slows every response for the whole run. On loopback a request is answered before the next is sent, so
// nothing would be in flight when a fault comes.
func (g *generator) addLatency(s *scenarios.Scenario) {
	latency := pick[time.Duration](g.rng, 10, 30, 60) * time.Millisecond
	delay := nemesis.DelayResponses(min(s.Duration, 10*time.Minute), latency)
	replaced := func(f nemesis.Fault) bool { return f.Kind == delay.Kind && f.For == delay.For }
	s.Faults = append(slices.DeleteFunc(s.Faults, replaced), delay)
}

// schedule adds a fault at a random time, or at a moment that another fault brings about. It removes the faults that
// conflict with it.
func (g *generator) schedule(s *scenarios.Scenario, f nemesis.Fault) {
	at := s.Duration/20 + time.Duration(g.rng.Int64N(int64(s.Duration)*2/3))
	f.At = new(at.Round(time.Millisecond))
	failsNode := f.Traits().FailsNode
	moments := []string{"", "", "", nemesis.OnCommit}
	for _, other := range s.Faults {
		caused := other.Traits().Causes
		if caused == nemesis.OnRebalance && s.Workload.SharesGroups() {
			continue // no request marks that moment
		}
		if caused != "" && other.When == "" && other.At != nil && !failsNode && g.rng.IntN(2) == 0 {
			f.At = new(max(*other.At-100*time.Millisecond, 0))
			moments = []string{caused}
		}
	}
	f.When = pick(g.rng, moments...)
	f.Every = 0
	if !failsNode && f.When == "" && g.rng.IntN(2) == 0 {
		f.Every = f.For + pick(g.rng, 300*time.Millisecond, time.Second)
	}
	s.Faults = slices.DeleteFunc(s.Faults, func(other nemesis.Fault) bool { return conflicts(f, other) })
	s.Faults = append(s.Faults, f)
}

// conflicts reports whether replication need not survive a new fault together with an existing one. Only one node
// fails at a time, and a run that loses a disk has no other node fault.
func conflicts(added, existing nemesis.Fault) bool {
	a, b := added.Traits(), existing.Traits()
	switch {
	case !a.FailsNode || !b.FailsNode:
		return false
	case a.LosesDisk || b.LosesDisk, existing.At == nil, existing.Every != 0:
		return true
	}
	return *existing.At <= recoveredAt(added) && *added.At <= recoveredAt(existing)
}

// recoveredAt allows a second for the node to start. A fault that leaves its length to a default may last any time.
func recoveredAt(f nemesis.Fault) time.Duration {
	if f.For == 0 {
		return *f.At + time.Hour
	}
	return *f.At + f.For + time.Second
}
