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
func (q *inquiry) isolation() {
	noted := column.NewBits(q.Records())
	see := func(in *facts.Sightings, row int) {
		record := in.Record(row)
		// Most reads are cleared without a look at the record's transaction.
		if !q.Aborted(record) && (len(q.Txns) == 1 || q.Imported() && (in != &q.Polls || in.Txn.At(row) == 0 || in.Txn.At(row) != q.Sends.Txn.At(record))) {
			return
		}
		txn := q.TxnOf(record)
		kind := anomaly.AbortedRead
		fault := "its transaction was aborted"
		excused := false
		switch {
		case q.Outcome(record) == history.Fail:
			fault = "its send failed"
		case txn == nil:
			return
		case txn.Told == history.Fail:
		case in == &q.Polls && in.Txn.At(row) == q.Sends.Txn.At(record):
			kind = anomaly.UncommittedRead
			fault = "that was by its own transaction"
		case !q.Imported() && in.Position.At(row) < txn.Commit:
			kind = anomaly.UncommittedRead
			fault = "its transaction's commit had not been invoked"
		case txn.Fate == history.Fail: // or it committed and was lost, if the claim allows that
			fault = "the final read shows that its transaction did not commit"
			excused = !q.policy.forbids(anomaly.LostWrite, false)
		default:
			return
		}
		if noted.Add(record) {
			q.note(kind, excused, func() clue {
				return clue{
					summary: fmt.Sprintf("%s was read at %s, although %s", q.label(record), q.where(in, row), fault),
					time:    in.Time.At(row), roles: []role{sighted(in, row)},
				}
			})
		}
	}
	q.examined = int64(q.Polls.Len() + q.Log.Read)
	for row := range q.Polls.Len() {
		see(&q.Polls, row)
	}
	for row := range q.Processes.Len() {
		see(&q.Processes, row)
	}
	for row := 0; row < q.Log.Read && !q.Imported(); row++ { // an imported log is made of the polls
		see(&q.Entries, row)
	}
}

// atomicity: a transaction's writes are all in the log, or none is.
//
// The evidence is one of them in the final read, and another, which a broker took, provably not.
// A send that got no answer may be missing from a transaction that committed.
func (q *inquiry) atomicity() {
	switch {
	case len(q.Txns) == 1:
		q.notApplicable = noTransactions
		return
	case q.Imported():
		q.notApplicable = "this format has no final read to compare a transaction with"
		return
	}
	// Each holds a record of the transaction, plus one.
	present := make([]int32, len(q.Txns))
	absent := make([]int32, len(q.Txns))
	for record := range q.Sent {
		txn := q.Sends.Txn.Int(record)
		switch {
		case txn == 0:
		case q.Log.Holds(record) && q.Partitions[q.Entries.Partition.Int(q.Log.First(record))].Final:
			present[txn] = int32(record + 1)
		case q.Outcome(record) == history.OK && q.Absent(record, q.Ends.Position.At(q.EndOf(record))):
			absent[txn] = int32(record + 1)
		}
	}
	q.examined = int64(len(q.Txns) - 1)
	for txn := range q.Txns {
		in := int(present[txn]) - 1
		out := int(absent[txn]) - 1
		if in >= 0 && out >= 0 {
			q.note(anomaly.TornTransaction, false, func() clue {
				return clue{
					summary: fmt.Sprintf("of transaction %d, %s is in the log and %s is not", q.Txns[txn].ID, q.label(in), q.label(out)),
					time:    q.Sends.Time.At(out), roles: []role{q.whole(in), q.whole(out)},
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
func (q *inquiry) readCycles() {
	if len(q.Txns) == 1 {
		q.notApplicable = noTransactions
		return
	}
	q.examined = int64(len(q.Txns) - 1)
	// A ring has an edge whose reader ended no later than its writer did. Most histories have none.
	if !q.anyRead(func(e graph.Edge, _ role) bool { return q.Txns[e.To].End <= q.Txns[e.From].End }) {
		return
	}
	var edges []graph.Edge
	q.anyRead(func(e graph.Edge, _ role) bool {
		if len(edges) == 0 || e != edges[len(edges)-1] {
			edges = append(edges, e)
		}
		return false
	})
	g := graph.New(len(q.Txns), edges)
	for _, knot := range g.Knots() {
		q.note(anomaly.ReadCycle, false, func() clue {
			var c clue
			cycle := g.Cycle(knot)
			for _, edge := range cycle[:min(len(cycle), 8)] {
				q.anyRead(func(e graph.Edge, read role) bool {
					if e == edges[edge] {
						c.roles = append(c.roles, read)
					}
					return e == edges[edge]
				})
			}
			last := slices.MaxFunc(c.roles, func(a, b role) int { return a.record - b.record })
			c.time = last.in.Time.At(last.row)
			c.summary = fmt.Sprintf("%d transactions each read a write of the one before, in a ring that holds %s and %s",
				len(cycle), q.label(c.roles[0].record), q.label(c.roles[1].record))
			return c
		})
	}
}

// anyRead offers each read of one transaction by another to fits, until that says yes.
func (t *trial) anyRead(fits func(graph.Edge, role) bool) bool {
	for _, in := range []*facts.Sightings{&t.Polls, &t.Processes} {
		for row := range in.Len() {
			reader := in.Txn.Int(row)
			if reader == 0 || t.Txns[reader].Told == history.Fail {
				continue
			}
			read := sighted(in, row)
			writer := t.Sends.Txn.Int(read.record)
			if writer != 0 && writer != reader && t.Txns[writer].Told != history.Fail && fits(graph.Edge{From: int32(writer), To: int32(reader)}, read) {
				return true
			}
		}
	}
	return false
}
