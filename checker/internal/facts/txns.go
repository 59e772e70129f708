package facts

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// txn returns a transaction's index, which is 0 for none.
func (r *reader) txn(id uint64) int {
	if id == 0 {
		return 0
	}
	return r.findTxn(id)
}

func (r *reader) findTxn(id uint64) int {
	index := r.txns.Find(id)
	if index < 0 {
		index = r.txns.Add(id)
		r.Txns = append(doubled(r.Txns), Txn{ID: id, Commit: Never, End: Never})
	}
	return index + 1
}

func (r *reader) stepTxn(e *history.Event) error {
	index := r.txn(e.Txn)
	txn := &r.Txns[index]
	if txn.Asked == 0 {
		txn.Asked = r.now
	}
	switch e.Type {
	case history.TxnCommit:
		txn.Commit = min(txn.Commit, r.position)
	case history.TxnAbort:
		txn.abortInvoked = true
	default:
		if e.Outcome == history.OK && txn.abortInvoked && txn.Commit == Never {
			return fmt.Errorf(`transaction %d was only asked to abort, and ends "ok", which means committed; `+
				`an abort ends "fail"`, e.Txn)
		}
		txn.End = r.position
		txn.EndTime = r.now
		txn.Reported = e.Outcome
		if e.Outcome == history.OK {
			txn.Commit = min(txn.Commit, r.position)
		}
	}
	// An importer says with a Seek which positions an abort may have moved.
	aborts := e.Type == history.TxnAbort || e.Type == history.TxnEnd && e.Outcome != history.OK
	if aborts && !r.Imported() {
		r.reset(e.Client)
	}
	return nil
}

// settleTxns gives each transaction its actual outcome. One whose commit got no answer has committed if the
// log holds any of its records, and has not if a complete read found none that a broker had taken.
func (r *reader) settleTxns() {
	for i := range r.Txns {
		txn := &r.Txns[i]
		if txn.abortInvoked && txn.Commit == Never {
			txn.Reported = history.Fail
		}
		txn.Actual = txn.Reported
		if txn.Reported == 0 {
			txn.Actual = history.Unknown
		}
	}
	for record := range r.Sent {
		txn := r.TxnOf(record)
		switch {
		case txn == nil:
		case txn.Reported == history.Fail:
			r.marks[record] |= aborted
		case txn.Actual == history.Unknown && txn.Commit != Never && r.Log.Holds(record):
			txn.Actual = history.OK
		}
	}
	for record := range r.Sent {
		txn := r.TxnOf(record)
		if txn != nil && txn.Actual == history.Unknown && r.Absent(record, r.Sends.Position.At(record)) {
			txn.Actual = history.Fail
		}
	}
	for i := range r.Txns {
		if txn := &r.Txns[i]; txn.Actual == history.Unknown && txn.Commit == Never {
			txn.Actual = history.Fail // nobody has asked for it to commit
		}
	}
	for record := range r.Sent {
		txn := r.TxnOf(record)
		if txn != nil && !r.seenToCommit(txn) {
			r.marks[record] &^= acknowledged
		}
	}
}

// seenToCommit says whether a transaction's end acknowledges its sends.
func (f *Facts) seenToCommit(txn *Txn) bool {
	return txn.Reported == history.OK || f.Imported() && txn.Actual == history.OK && txn.End != Never
}

// doubled makes room for one more. Doubling copies less than append's growth by a quarter.
func doubled[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}
