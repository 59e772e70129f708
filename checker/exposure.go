package checker

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// window holds the positions of a firing's start and end.
type window struct{ start, end int64 }

// countExposed fills in how many of the workload's records met each firing and each fault. windows
// holds those of each fault's firings, in order.
func countExposed(f *facts.Facts, faults []Fault, windows map[int][]window) {
	if len(windows) == 0 {
		return
	}
	sends, settles := pendingSpans(f)
	ends := slices.Clone(settles)
	slices.Sort(ends)
	before := func(positions []int32, position int64) int {
		count, _ := slices.BinarySearch(positions, int32(position))
		return count
	}
	for index := range faults {
		fault := &faults[index]
		next := 0
		for i, w := range windows[index] {
			sent := before(sends, w.end)
			fault.Firings[i].Exposed = int64(sent - before(ends, w.start))
			// A record that had settled before this firing meets no later one, so each is looked at once.
			for ; fault.Firings[i].Landed && next < sent; next++ {
				if int64(settles[next]) > w.start {
					fault.Exposed++
				}
			}
		}
	}
}

// pendingSpans returns, for each of the workload's records, the positions of its send and of the moment
// at which it was neither in flight nor waiting to be processed. A record that nobody ever processed
// waited for nobody. Without groups, it waits for its first poll.
func pendingSpans(f *facts.Facts) (sends, settles []int32) {
	last := make([]int32, f.Records())
	crashes := firstCrashes(f)
	for _, g := range f.Groups {
		for _, row := range g.Firsts {
			if g.OutsideLog && !f.Processes.InLog(int(row)) {
				continue // it may have been recorded late, which would overstate the exposure
			}
			root := f.Root(f.Processes.Record(int(row)))
			last[root] = max(last[root], int32(f.Processes.Position.At(int(row))))
		}
	}
	for row := f.Polls.Len() - 1; row >= 0 && len(f.Groups) == 0; row-- {
		last[f.Polls.Record(row)] = int32(f.Polls.Position.At(row))
	}
	sends = make([]int32, 0, f.Sent)
	settles = last[:0]
	for record := range f.Sent {
		if f.Workload(record) {
			sent := int32(f.Sends.Position.At(record))
			sends = append(sends, sent)
			settles = append(settles, max(last[record], sent, int32(answered(f, record, crashes))))
		}
	}
	return sends, settles
}

// firstCrashes returns the position of each client's first Crash.
func firstCrashes(f *facts.Facts) map[int64]int64 {
	crashes := map[int64]int64{}
	for _, e := range slices.Backward(f.Others) {
		if e.Type == history.Crash {
			crashes[int64(e.Client)] = e.Position
		}
	}
	return crashes
}

// answered returns the position at which a send ended, or else its client or the history did.
func answered(f *facts.Facts, record int, crashes map[int64]int64) int64 {
	if end := f.EndOf(record); end >= 0 {
		return f.Ends.Position.At(end)
	}
	if crash, crashed := crashes[f.Sends.Client.At(record)]; crashed {
		return crash
	}
	return f.Events
}

// repairReasons names each fault of which a repair failed.
func repairReasons(faults []Fault) (reasons []string) {
	for _, fault := range faults {
		if at := slices.IndexFunc(fault.Firings, func(f Firing) bool { return f.RepairFailed != "" }); at >= 0 {
			firing := fault.Firings[at]
			reasons = append(reasons, fmt.Sprintf("the repair of the fault %s failed: %s", firing.Kind, firing.RepairFailed))
		}
	}
	return reasons
}

// faultReasons says which faults put the workload to no test. Every planned one must; of those that
// no plan lists, one is enough.
func (a *analysis) faultReasons(faults []Fault) (reasons []string) {
	const unmet = "no record of the workload met %s: none was in flight or waiting to be processed; " +
		"fire it while the load runs, or raise the rate"
	add := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	planned := faults[:len(a.Header.Faults)]
	for _, fault := range planned {
		kind := a.Header.FaultKinds[fault.Kind]
		switch {
		case fault.LeftOut != "":
		case fault.Fired == 0:
			add("the fault %s never fired", fault.Kind)
		case !fault.Landed && fault.Firings[fault.Fired-1].RepairFailed != "": // the failed repair is the better reason
		case kind.Has(history.Mixes):
			reasons = append(reasons, mixReasons(fault)...)
		case !fault.Landed:
			add("the fault %s did not land: %s", fault.Kind, fault.Firings[fault.Fired-1].Proof)
		case fault.Exposed == 0:
			add(unmet, "the fault "+fault.Kind)
		case kind.Has(history.AddsPartitions) && !a.usedAddedPartitions():
			add("no record went to a partition that %s made; add them earlier, or use more keys", fault.Kind)
		}
	}
	tried := slices.ContainsFunc(faults, func(f Fault) bool { return f.LeftOut == "" })
	switch {
	case len(planned) > 0 && !tried:
		add("every planned fault was left out (%s: %s); run it on a cluster that can make them", planned[0].Kind, planned[0].LeftOut)
	case len(reasons) == 0 && tried && !slices.ContainsFunc(faults, func(f Fault) bool { return f.Exposed > 0 }):
		if slices.ContainsFunc(faults, func(f Fault) bool { return f.Landed }) {
			add(unmet, "any fault")
		} else {
			add("none of the history's faults landed")
		}
	}
	return reasons
}

// mixReasons objects to a mix of which most firings, or most kinds, met no record.
func mixReasons(mix Fault) []string {
	met := map[string]bool{}
	missed := 0
	for _, firing := range mix.Firings {
		hit := firing.Landed && firing.Exposed > 0
		met[firing.Kind] = met[firing.Kind] || hit
		if !hit {
			missed++
		}
	}
	never := slices.DeleteFunc(slices.Sorted(maps.Keys(met)), func(kind string) bool { return met[kind] })
	if 2*missed <= mix.Fired && 2*len(never) <= len(met) {
		return nil
	}
	reason := fmt.Sprintf("most of the mix never landed on a record: %d of %d firings missed", missed, mix.Fired)
	if len(never) > 0 {
		reason += ", and all of " + strings.Join(never, ", ")
	}
	return []string{reason + "; run it for longer, or list the kinds that apply"}
}

// usedAddedPartitions says whether the workload wrote beyond the partitions that its topic began
// with. If the header does not say how many those were, it cannot be denied.
func (a *analysis) usedAddedPartitions() bool {
	first, err := strconv.Atoi(a.Header.Setting(history.RoleTopic, "partitions"))
	for index, p := range a.Partitions {
		if int(p.ID) >= first && slices.ContainsFunc(a.Log.Of(index), func(row int32) bool { return a.Workload(a.Entries.Record(int(row))) }) {
			return true
		}
	}
	return err != nil
}
