package checker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/outage"
	"github.com/ordeal-harness/ordeal/history"
)

// outages are those of writes, or of all groups' reads, and the length of the longest.
type outages struct {
	listed  []outage.Outage
	longest int64
	// unproven is that of [outage.Finder.Unproven].
	unproven outage.Outage
}

func (all outages) longestListed() (longest outage.Outage) {
	for _, o := range all.listed {
		if o.Length() > longest.Length() {
			longest = o
		}
	}
	return longest
}

// phaseTime returns when a phase began, or else the given time.
func (a *analysis) phaseTime(phase string, otherwise int64) int64 {
	for _, e := range a.Others {
		if e.Type == history.Phase && a.Text(e.Text) == phase {
			return e.Time.Microseconds()
		}
	}
	return otherwise
}

// settler returns a function for the time at which a send stopped waiting: its answer, the end of its transaction, or
// else that of its client or of the history.
func (a *analysis) settler() func(record int) int64 {
	crashes := map[int64]int64{}
	for _, e := range slices.Backward(a.Others) {
		if e.Type == history.Crash {
			crashes[int64(e.Client)] = e.Time.Microseconds()
		}
	}
	return func(record int) int64 {
		end, txn := a.EndOf(record), a.TxnOf(record)
		switch {
		case end >= 0 && txn == nil:
			return a.Ends.Time.At(end)
		case end >= 0 && txn.End != facts.Never:
			return max(a.Ends.Time.At(end), txn.EndTime)
		}
		return cmp.Or(crashes[a.Sends.Client.At(record)], a.End)
	}
}

// heldOpen returns the time from a record's acknowledgement until its producer chose to end its transaction. The record
// waited for its producer then, and not for Kafka.
func (a *analysis) heldOpen(record int) int64 {
	txn := a.TxnOf(record)
	if txn == nil || txn.End == facts.Never || a.Outcome(record) != history.OK {
		return 0
	}
	return max(txn.Asked-a.Ends.Time.At(a.EndOf(record)), 0)
}

// destination returns a function for the partition that a record was meant for, or -1. A send that did not end in one
// was meant for that of its key's first record which did.
func (a *analysis) destination() func(record int) int {
	var ofKey map[int64]int
	return func(record int) int {
		if end := a.EndOf(record); end >= 0 && a.Ends.Partition.At(end) >= 0 {
			return a.Ends.Partition.Int(end)
		}
		if ofKey == nil {
			ofKey = map[int64]int{}
			for end := a.Ends.Record.Len() - 1; end >= 0; end-- {
				if other := a.Ends.Record.Int(end); a.Workload(other) && a.Ends.Partition.At(end) >= 0 {
					ofKey[a.Sends.Key.At(other)] = a.Ends.Partition.Int(end) + 1
				}
			}
		}
		return ofKey[a.Sends.Key.At(record)] - 1
	}
}

func (a *analysis) findWriteOutages() outages {
	finder := outage.Finder{
		Start: a.phaseTime(history.PhaseLoad, 0), End: a.phaseTime(history.PhaseHeal, 0),
		AtLeast: micros(a.policy.MaxUnavailable),
	}
	settled, destination := a.settler(), a.destination()
	waitOf := func(record int) outage.Wait {
		return outage.Wait{
			Partition: destination(record), Record: record,
			From: a.Sends.Time.At(record), To: settled(record), Done: a.Outcome(record) == history.OK,
		}
	}
	// The waits that no row of Ends has in its place: those of a transaction, and those that got no answer. Of those
	// that end together, only the first to begin matters.
	type ending struct {
		partition int
		to        int64
		done      bool
	}
	firsts := map[ending]outage.Wait{}
	for record := a.Sent - 1; record >= 0; record-- {
		if !a.Workload(record) || a.EndOf(record) >= 0 && !a.InTxn(record) {
			continue
		}
		w := waitOf(record)
		if txn := a.TxnOf(record); txn != nil {
			// An abort that the producer chose was answered too.
			chosen := txn.Commit == facts.Never && txn.End != facts.Never
			w.Done = w.Done && (txn.Reported == history.OK || chosen)
		}
		if w.Done {
			w.From += a.heldOpen(record)
		}
		end := ending{w.Partition, w.To, w.Done}
		if first, found := firsts[end]; !found || w.From <= first.From {
			firsts[end] = w
		}
	}
	others := slices.SortedFunc(maps.Values(firsts), func(x, y outage.Wait) int {
		return cmp.Or(cmp.Compare(y.To, x.To), cmp.Compare(x.Record, y.Record))
	})
	for end := a.Ends.Record.Len() - 1; end >= 0; end-- {
		record := a.Ends.Record.Int(end)
		if !a.Workload(record) || a.InTxn(record) {
			continue
		}
		w := waitOf(record)
		for ; len(others) > 0 && others[0].To > w.To; others = others[1:] {
			finder.Add(others[0])
		}
		finder.Add(w)
	}
	for _, w := range others {
		finder.Add(w)
	}
	listed, longest := finder.Finish()
	return outages{listed, longest, finder.Unproven}
}

// findReadOutages leaves out a record that never took effect, which is lost or stalled.
func (a *analysis) findReadOutages() (all outages) {
	settled, loaded := a.settler(), a.phaseTime(history.PhaseLoad, 0)
	for _, g := range a.Groups {
		if !hasEachRecord(g) || g.OutsideLog {
			continue
		}
		finder := outage.Finder{Start: max(loaded, a.startOf(g))}
		for _, row := range slices.Backward(g.Firsts) {
			record := a.Processes.Record(int(row))
			if record >= a.Sent || a.Harness(record) || !a.WasAcked(record) {
				continue
			}
			if partition := a.Ends.Partition.Int(a.EndOf(record)); partition >= 0 {
				finder.Add(outage.Wait{
					Partition: partition, Record: record, From: settled(record), To: a.Processes.Time.At(int(row)),
					Done: true,
				})
			}
		}
		listed, longest := finder.Finish()
		for i := range listed {
			listed[i].Group = g.Name
		}
		all.listed, all.longest = append(all.listed, listed...), max(all.longest, longest)
	}
	return all
}

func micros(seconds float64) int64 { return int64(seconds * 1e6) }
