package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/graph"
	"github.com/ordeal-harness/ordeal/history"
)

const noTransactions = "the history has no transaction"

// isolation: nobody reads a write that failed, was aborted, or is not yet being committed.
//
// The evidence is a read of such a write. A commit takes effect before its answer arrives, so a
// read between the two is legal, and so is a read of a write whose outcome is unknown. Jepsen's
// histories do not say when a commit began: there only a transaction that polls its own send counts.
func (c *check) isolation() {
	noted := column.NewBits(c.Records())
	see := func(in *facts.Observations, row int) {
		record := in.Record(row)
		// Most reads are cleared without a look at the record's transaction.
		if !c.Aborted(record) && (!c.InTxn(record) || c.Imported() && !c.pollsOwnSend(in, row, record)) {
			return
		}
		txn := c.TxnOf(record)
		kind := anomaly.AbortedRead
		detail := "its transaction was aborted"
		excused := false
		switch {
		case c.Outcome(record) == history.Fail:
			detail = "its send failed"
		case txn == nil:
			return
		case txn.Reported == history.Fail:
		case c.pollsOwnSend(in, row, record):
			kind = anomaly.UncommittedRead
			detail = "that was by its own transaction"
		case !c.Imported() && in.Position.At(row) < txn.Commit:
			kind = anomaly.UncommittedRead
			detail = "its transaction's commit had not been invoked"
		case txn.Actual == history.Fail: // or it committed and was lost, if the claim allows that
			detail = "the final read shows that its transaction did not commit"
			excused = !c.policy.forbids(anomaly.LostWrite, false)
		default:
			return
		}
		if noted.Add(record) {
			c.addAnomaly(kind, excused, func() evidence {
				return evidence{
					summary: fmt.Sprintf("%s was read at %s, although %s", c.label(record), c.where(in, row), detail),
					time:    in.Time.At(row),
					records: []recordRef{observedAt(in, row)},
				}
			})
		}
	}
	c.examined = int64(c.Polls.Len() + c.Log.Read)
	if len(c.Txns) == 1 && !c.AnyAborted() {
		return
	}
	for row := range c.Polls.Len() {
		see(&c.Polls, row)
	}
	for row := range c.Processes.Len() {
		see(&c.Processes, row)
	}
	for row := 0; row < c.Log.Read && !c.Imported(); row++ { // an imported log is made of the polls
		see(&c.Entries, row)
	}
}

// pollsOwnSend says whether an observation is a poll by the transaction that sent the record.
func (a *analysis) pollsOwnSend(in *facts.Observations, row, record int) bool {
	return in == &a.Polls && a.InTxn(record) && in.Txn.At(row) == a.Sends.Txn.At(record)
}

// atomicity: a transaction's writes are all in the log, or none is.
//
// The evidence is one of them in the final read, and another, which a broker took, provably not.
// A send that got no answer may be missing from a transaction that committed.
func (c *check) atomicity() {
	switch {
	case len(c.Txns) == 1:
		c.notApplicable = noTransactions
		return
	case c.Imported():
		c.notApplicable = "this format has no final read to compare a transaction with"
		return
	}
	// Each holds a record of the transaction, plus one.
	present := make([]int32, len(c.Txns))
	absent := make([]int32, len(c.Txns))
	for record := range c.Sent {
		txn := c.Sends.Txn.Int(record)
		switch {
		case txn == 0:
		case c.Log.Holds(record) && c.Partitions[c.Entries.Partition.Int(c.Log.First(record))].Final:
			present[txn] = int32(record + 1)
		case c.Outcome(record) == history.OK && c.Absent(record, c.Ends.Position.At(c.EndOf(record))):
			absent[txn] = int32(record + 1)
		}
	}
	c.examined = int64(len(c.Txns) - 1)
	for txn := range c.Txns {
		in := int(present[txn]) - 1
		out := int(absent[txn]) - 1
		if in >= 0 && out >= 0 {
			c.addAnomaly(anomaly.TornTransaction, false, func() evidence {
				return evidence{
					summary: fmt.Sprintf("of transaction %d, %s is in the log and %s is not",
						c.Txns[txn].ID, c.label(in), c.label(out)),
					time:    c.Sends.Time.At(out),
					records: []recordRef{recordOnly(in), recordOnly(out)},
				}
			})
		}
	}
}

// readCycles: transactions do not read each other's writes.
//
// The evidence is a cycle of transactions in which each read a write of the one before. Their
// writes may interleave in a log, which Kafka allows, so only reads make edges. An aborted
// transaction is in no cycle: reading it is an aborted read.
func (c *check) readCycles() {
	if len(c.Txns) == 1 {
		c.notApplicable = noTransactions
		return
	}
	c.examined = int64(len(c.Txns) - 1)
	// A ring has an edge whose reader ended no later than its writer did. Most histories have none.
	if !c.anyRead(func(e graph.Edge, _ recordRef) bool { return c.Txns[e.To].End <= c.Txns[e.From].End }) {
		return
	}
	var edges []graph.Edge
	c.anyRead(func(e graph.Edge, _ recordRef) bool {
		if len(edges) == 0 || e != edges[len(edges)-1] {
			edges = append(edges, e)
		}
		return false
	})
	g := graph.New(len(c.Txns), edges)
	for _, node := range g.Components() {
		c.addAnomaly(anomaly.ReadCycle, false, func() evidence {
			var ev evidence
			cycle := g.Cycle(node)
			for _, edge := range cycle[:min(len(cycle), 8)] {
				c.anyRead(func(e graph.Edge, read recordRef) bool {
					if e == edges[edge] {
						ev.records = append(ev.records, read)
					}
					return e == edges[edge]
				})
			}
			last := slices.MaxFunc(ev.records, func(a, b recordRef) int { return a.record - b.record })
			ev.time = last.in.Time.At(last.row)
			ev.summary = fmt.Sprintf("%d transactions each read a write of the one before, "+
				"in a ring that holds %s and %s",
				len(cycle), c.label(ev.records[0].record), c.label(ev.records[1].record))
			return ev
		})
	}
}

// anyRead offers each read of one transaction by another to fits, until that says yes.
func (a *analysis) anyRead(fits func(graph.Edge, recordRef) bool) bool {
	for _, in := range []*facts.Observations{&a.Polls, &a.Processes} {
		for row := range in.Len() {
			reader := in.Txn.Int(row)
			if reader == 0 || a.Txns[reader].Reported == history.Fail {
				continue
			}
			record := in.Record(row)
			writer := a.Sends.Txn.Int(record)
			if writer == 0 || writer == reader || a.Txns[writer].Reported == history.Fail {
				continue
			}
			if fits(graph.Edge{From: int32(writer), To: int32(reader)}, recordRef{record, in, row}) {
				return true
			}
		}
	}
	return false
}
