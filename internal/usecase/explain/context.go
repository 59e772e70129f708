package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// withContext returns the records' events and those that bear on them, in the history's order. With unsettled, a record
// is missing somewhere, and whatever came later may be the reason.
func (f *follower) withContext(unsettled bool) []event {
	at := placesOf(f.events)
	all := slices.Concat(f.events, f.commitsOf(at), f.producesOf(at))
	first, last := span(all)
	if unsettled {
		last = math.MaxInt64
	}
	all = slices.Concat(all, f.membersOf(all, at, first, last), f.faultsIn(first, last))
	slices.SortFunc(all, func(a, b event) int { return cmp.Compare(a.position, b.position) })
	return all
}

// isFinding says that an event tells what was found at the end, and not what happened at its time.
func isFinding(e event) bool {
	switch e.Type {
	case history.Read, history.State, history.Exempt, history.Input:
		return true
	}
	return (e.Type == history.Process || e.Type == history.Output) && e.Offset < 0
}

func span(events []event) (first, last int64) {
	first = math.MaxInt64
	for _, e := range events {
		if !isFinding(e) {
			first, last = min(first, e.position), max(last, e.position)
		}
	}
	return first, last
}

// commitsOf returns the commits that tried to take a group past a record.
func (f *follower) commitsOf(at places) (kept []event) {
	type reader struct {
		group history.Name
		partition
	}
	aborted := map[uint64]bool{}
	for _, e := range f.members {
		aborted[e.Txn] = e.Type == history.TxnEnd && e.Outcome != history.OK
	}
	stored := map[reader]int64{}
	for _, c := range f.commits {
		who := reader{c.Group, partition{c.Topic, c.Partition}}
		if at.within(c, stored[who], c.Offset) {
			kept = append(kept, c)
		}
		if c.Outcome == history.OK && !aborted[c.Txn] {
			stored[who] = c.Offset
		}
	}
	return kept
}

// producesOf returns a service's requests that wrote a record, and their other tries.
func (f *follower) producesOf(at places) []event {
	type batch struct {
		client history.Name
		sum    uint32
		partition
	}
	batchOf := func(e event) batch { return batch{e.Client, e.Sum, partition{e.Topic, e.Partition}} }
	wrote := map[batch]bool{}
	for _, e := range f.produces {
		if e.Offset >= 0 && at.within(e, e.Offset, e.Offset+e.Value) {
			wrote[batchOf(e)] = true
		}
	}
	return slices.DeleteFunc(f.produces, func(e event) bool { return !wrote[batchOf(e)] })
}

// membersOf returns the ends of the transactions and clients in these events, and the moves of their partitions.
func (f *follower) membersOf(events []event, at places, first, last int64) []event {
	clients, txns := map[history.Name]bool{}, map[uint64]bool{}
	for _, e := range events {
		clients[e.Client], txns[e.Txn] = true, e.Txn != 0
	}
	return slices.DeleteFunc(slices.Clone(f.members), func(e event) bool {
		switch e.Type {
		case history.TxnEnd:
			return !txns[e.Txn]
		case history.Crash, history.Terminate:
			return !clients[e.Client]
		}
		return e.position < first || e.position > last || at[partition{e.Topic, e.Partition}] == nil
	})
}

// faultsIn returns the events of each firing that was under way at some time between two positions.
func (f *follower) faultsIn(first, last int64) []event {
	outside := map[uint64]bool{}
	for _, e := range f.faults {
		if e.Type == history.FaultStart && e.position > last || e.Type == history.FaultEnd && e.position < first {
			outside[e.Op] = true
		}
	}
	return slices.DeleteFunc(f.faults, func(e event) bool { return outside[e.Op] })
}
