package facts

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Records returns the number of records.
func (f *Facts) Records() int { return f.ids.Len() }

// ID returns a record's ID.
func (f *Facts) ID(record int) uint64 { return f.ids.ID(record) }

// Root returns the record that a record derives from in the end, which may be itself.
func (f *Facts) Root(record int) int {
	if f.roots == nil {
		return record
	}
	return int(f.roots[record])
}

// Source returns the record that a record was made from, or itself.
func (f *Facts) Source(record int) int { return record - f.Sends.source.Int(record) }

// EndOf returns a record's row in Ends, or -1.
func (f *Facts) EndOf(record int) int { return int(*f.ends.At(record)) - 1 }

// InTxn says whether a record was sent in a transaction.
func (f *Facts) InTxn(record int) bool { return f.marks[record]&inTxn != 0 }

// TxnOf returns a record's transaction, or nil.
func (f *Facts) TxnOf(record int) *Txn {
	if !f.InTxn(record) {
		return nil
	}
	return &f.Txns[f.Sends.Txn.At(record)]
}

// Outcome returns how a record's send ended, whatever became of its transaction.
func (f *Facts) Outcome(record int) history.Outcome {
	return history.Outcome(f.marks[record] & outcomeBits)
}

// Aborted says that a record must not be read: its send failed, or its transaction was aborted.
func (f *Facts) Aborted(record int) bool {
	return f.marks[record]&aborted != 0
}

// WasAcked says that a record was acknowledged. In a transaction that takes its commit.
func (f *Facts) WasAcked(record int) bool { return f.marks[record]&acknowledged != 0 }

// AnyAborted says whether any record is Aborted.
func (f *Facts) AnyAborted() bool {
	return slices.ContainsFunc(f.marks, func(mark uint8) bool { return mark&aborted != 0 })
}

// Acked returns the position at which a record was acknowledged, or Never. In a transaction that
// is its commit.
func (f *Facts) Acked(record int) int64 {
	if !f.WasAcked(record) {
		return Never
	}
	position := f.Ends.Position.At(f.EndOf(record))
	if txn := f.TxnOf(record); txn != nil {
		return max(position, txn.End)
	}
	return position
}

// HasOffset says that a broker gave a record an offset, which one that was sent with acks=0 lacks.
func (f *Facts) HasOffset(record int) bool {
	return f.marks[record]&placed != 0
}

// Tombstone says that a record deletes its key.
func (f *Facts) Tombstone(record int) bool {
	_, found := slices.BinarySearch(f.tombstones, int32(record))
	return found
}

// Harness says that Ordeal sent a record, or the one that it derives from, for its own ends.
func (f *Facts) Harness(record int) bool { return f.marks[record]&harness != 0 }

// Workload says that a record is one of the load's own: sent, derived from no other, and not the harness's.
func (f *Facts) Workload(record int) bool {
	return record < f.Sent && f.marks[record]&(harness|derived) == 0
}

// The parts of a mark.
const (
	outcomeBits  = 3
	placed       = 4
	aborted      = 8
	harness      = 16
	derived      = 32
	inTxn        = 64
	acknowledged = 128
)

// markRecords sets the marks, but for what a transaction's outcome changes.
func (r *reader) markRecords() {
	marks := make([]uint8, r.Records())
	for record := range marks {
		marks[record] = uint8(history.Unknown)
	}
	for end := range r.Ends.Outcome.Len() {
		mark := uint8(r.Ends.Outcome.At(end))
		switch history.Outcome(mark) {
		case history.Fail:
			mark |= aborted
		case history.OK:
			mark |= acknowledged
			if r.Ends.Offset.At(end) >= 0 {
				mark |= placed
			}
		}
		marks[r.Ends.Record.At(end)] = mark
	}
	for record := 0; len(r.Txns) > 1 && record < r.Sent; record++ {
		if r.Sends.Txn.At(record) > 0 {
			marks[record] |= inTxn
		}
	}
	r.marks = marks
	if r.derived {
		r.findRoots()
	}
	if !r.Imported() {
		r.markHarness()
	}
}

func (f *Facts) findRoots() {
	f.roots = make([]int32, f.Records())
	for record := range f.roots {
		f.roots[record] = int32(record)
		if source := f.Source(record); source != record {
			f.roots[record] = f.roots[source]
			f.marks[record] |= derived
		}
	}
}

func (f *Facts) markHarness() {
	keys := column.NewBits(f.Names)
	found := false
	for name := range f.Names {
		if strings.HasPrefix(f.Text(history.Name(name)), history.HarnessKeyPrefix) {
			keys.Add(name)
			found = true
		}
	}
	for record := 0; found && record < len(f.marks); record++ {
		if keys.Has(f.Sends.Key.Int(f.Root(record))) {
			f.marks[record] |= harness
		}
	}
}
