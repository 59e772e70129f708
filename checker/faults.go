package checker

import (
	"cmp"
	"math"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// faultTally follows the firings of a history.
type faultTally struct {
	*facts.Facts
	faults []Fault
	// windows holds those of each fault's firings, in order.
	windows map[int][]window
	// firings finds a firing by its Op, and unplanned a fault that no plan lists by its kind.
	firings   map[uint64]firingIndex
	unplanned map[history.Name]int
}

type firingIndex struct{ fault, firing int }

// tallyFaults says what became of each planned fault. Firings that no plan lists, as in an imported
// history, are grouped by kind.
func tallyFaults(f *facts.Facts) []Fault {
	t := faultTally{
		Facts: f, faults: []Fault{}, windows: map[int][]window{},
		firings: map[uint64]firingIndex{}, unplanned: map[history.Name]int{},
	}
	for _, planned := range f.Header.Faults {
		t.faults = append(t.faults, Fault{
			Kind: planned.Kind, Target: planned.Target, Config: planned.Config, LeftOut: planned.LeftOut,
		})
	}
	for i := range f.Others {
		e := &f.Others[i]
		if e.Type == history.FaultStart {
			t.start(e)
		} else if at, started := t.firings[e.Op]; started {
			t.update(at, e)
		}
	}
	if f.Header.Version == 1 {
		upgradeFirings(t.faults, f.Header)
	}
	countExposed(f, t.faults, t.windows)
	return t.faults
}

// faultOf returns the index of the fault that a FaultStart belongs to.
func (t *faultTally) faultOf(start *facts.Event) int {
	if start.Value >= 0 && start.Value < int64(len(t.Header.Faults)) {
		return int(start.Value)
	}
	if _, known := t.unplanned[start.Key]; !known {
		t.unplanned[start.Key] = len(t.faults)
		t.faults = append(t.faults, Fault{Kind: t.Text(start.Key)})
	}
	return t.unplanned[start.Key]
}

func (t *faultTally) start(e *facts.Event) {
	index := t.faultOf(e)
	fault := &t.faults[index]
	t.firings[e.Op] = firingIndex{index, fault.Fired}
	fault.Fired++
	kind := t.FiringKind(&e.Event)
	fault.Firings = append(fault.Firings, Firing{
		Kind: kind, FaultKind: t.Header.FaultKinds[kind], Target: t.Text(e.Text),
		Start: seconds(e.Time.Microseconds()), End: seconds(t.End),
	})
	t.windows[index] = append(t.windows[index], window{e.Position, t.Events})
}

func (t *faultTally) update(at firingIndex, e *facts.Event) {
	fault := &t.faults[at.fault]
	firing := &fault.Firings[at.firing]
	now := seconds(e.Time.Microseconds())
	switch e.Type {
	case history.FaultTarget:
		firing.Brokers = append(firing.Brokers, int32(e.Value))
	case history.FaultProof:
		firing.Proof = t.Text(e.Text)
		if e.Outcome == history.OK && !firing.Landed {
			firing.Landed = true
			fault.Landed = true
			fault.Landings++
		}
	case history.FaultEnd:
		firing.End = now
		t.windows[at.fault][at.firing].end = e.Position
		if e.Outcome != history.OK {
			firing.RepairFailed = cmp.Or(t.Text(e.Text), "no reason was recorded")
		}
	case history.FaultRecovered:
		firing.Recovery = new(math.Round((now-firing.End)*1e6) / 1e6)
		firing.Forced = t.Text(e.Text)
	}
}
