package checker

import (
	"cmp"
	"math"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// tallyFaults says what became of each planned fault. Firings that no plan lists, as in an imported
// history, are gathered by kind.
func tallyFaults(f *facts.Facts) []Fault {
	faults := []Fault{}
	for _, planned := range f.Header.Faults {
		faults = append(faults, Fault{Kind: planned.Kind, Target: planned.Target, LeftOut: planned.LeftOut})
	}
	type slot struct{ fault, firing int }
	slots, unplanned, windows := map[uint64]slot{}, map[history.Name]int{}, map[int][]window{}
	for _, e := range f.Others {
		now := seconds(e.Time.Microseconds())
		if e.Type == history.FaultStart {
			index, known := int(e.Value), e.Value >= 0 && e.Value < int64(len(f.Header.Faults))
			if !known {
				if index, known = unplanned[e.Key]; !known {
					index, faults = len(faults), append(faults, Fault{Kind: f.Text(e.Key)})
					unplanned[e.Key] = index
				}
			}
			fault := &faults[index]
			slots[e.Op] = slot{index, fault.Fired}
			fault.Fired++
			fault.Firings = append(fault.Firings, Firing{
				Kind: cmp.Or(f.Text(e.Key), fault.Kind), Target: f.Text(e.Text), Start: now, End: seconds(f.End),
			})
			windows[index] = append(windows[index], window{e.Position, f.Events})
			continue
		}
		s, fired := slots[e.Op]
		if !fired {
			continue
		}
		switch fault, firing := &faults[s.fault], &faults[s.fault].Firings[s.firing]; e.Type {
		case history.FaultProof:
			if firing.Proof = f.Text(e.Text); e.Outcome == history.OK && !firing.Landed {
				firing.Landed, fault.Landed = true, true
				fault.Landings++
			}
		case history.FaultEnd:
			if firing.End, windows[s.fault][s.firing].end = now, e.Position; e.Outcome != history.OK {
				firing.RepairFailed = cmp.Or(f.Text(e.Text), "no reason was recorded")
			}
		case history.FaultRecovered:
			firing.Recovery, firing.Forced = new(math.Round((now-firing.End)*1e6)/1e6), f.Text(e.Text)
		}
	}
	countExposed(f, faults, windows)
	return faults
}
