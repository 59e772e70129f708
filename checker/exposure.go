package checker

import (
	"slices"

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
