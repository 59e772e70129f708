package facts

import (
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Records returns the number of records.
func (f *Facts) Records() int { return f.ids.Len() }

// ID returns a record's ID.
func (f *Facts) ID(record int) uint64 { return f.ids.ID(record) }

// Root returns the record that a record derives from in the end, which may be itself.
func (f *Facts) Root(record int) int { return record - f.Sends.root.Int(record) }

// Source returns the record that a record was made from, or itself.
func (f *Facts) Source(record int) int { return record - f.Sends.source.Int(record) }

// EndOf returns a record's row in Ends, or -1.
func (f *Facts) EndOf(record int) int { return int(*f.ends.At(record)) - 1 }

// TxnOf returns a record's transaction, or nil.
func (f *Facts) TxnOf(record int) *Txn {
	if txn := f.Sends.Txn.Int(record); txn > 0 {
		return &f.Txns[txn]
	}
	return nil
}

// Outcome returns how a record's send ended, whatever became of its transaction.
func (f *Facts) Outcome(record int) history.Outcome {
	return history.Outcome(f.marks[record] & outcomeBits)
}

// Aborted says that a record must not be read: its send failed, or its transaction was aborted.
func (f *Facts) Aborted(record int) bool {
	return f.marks[record]&aborted != 0
}

// Acked returns the position at which a record was acknowledged, or Never. In a transaction that
// is its commit.
func (f *Facts) Acked(record int) int64 {
	if f.Outcome(record) != history.OK {
		return Never
	}
	position := f.Ends.Position.At(f.EndOf(record))
	txn := f.TxnOf(record)
	switch {
	case txn == nil:
		return position
	case txn.Reported == history.OK, f.Imported() && txn.Actual == history.OK:
		return max(position, txn.End)
	}
	return Never
}

// HasOffset says that a broker gave a record an offset, which one that was sent with acks=0 lacks.
func (f *Facts) HasOffset(record int) bool {
	return f.marks[record]&placed != 0
}

// Harness says that Ordeal sent a record, or the one that it derives from, for its own ends.
func (f *Facts) Harness(record int) bool { return f.marks[record]&harness != 0 }

// Workload says that a record is one of the load's own: sent, derived from no other, and not the harness's.
func (f *Facts) Workload(record int) bool {
	return record < f.Sent && !f.Harness(record) && f.Root(record) == record
}

// The parts of a mark.
const (
	outcomeBits = 3
	placed      = 4
	aborted     = 8
	harness     = 16
)

func (f *Facts) markRecords() {
	f.marks = make([]uint8, f.Records())
	harnessKeys := column.NewBits(f.Names)
	for name := 0; name < f.Names && !f.Imported(); name++ {
		if strings.HasPrefix(f.Text(history.Name(name)), history.HarnessKeyPrefix) {
			harnessKeys.Add(name)
		}
	}
	for record := range f.marks {
		outcome := history.Unknown
		end := f.EndOf(record)
		if end >= 0 {
			outcome = history.Outcome(f.Ends.Outcome.At(end))
		}
		f.marks[record] = uint8(outcome)
		switch {
		case outcome == history.Fail:
			f.marks[record] |= aborted
		case outcome == history.OK && f.Ends.Offset.At(end) >= 0:
			f.marks[record] |= placed
		}
		if !f.Imported() && harnessKeys.Has(f.Sends.Key.Int(f.Root(record))) {
			f.marks[record] |= harness
		}
	}
}
