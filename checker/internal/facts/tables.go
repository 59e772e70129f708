package facts

import (
	"iter"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// Stamps say when each row's event happened.
type Stamps struct{ Position, Time column.Packed }

// Sends has a row for each record.
type Sends struct {
	Stamps
	Client, Topic, Key, Seq, Value, Txn column.Packed
	// source is a distance back, so that records which derive from nothing cost nothing.
	source column.Packed
	rows   column.Table
}

// Ends has a row for each Sent. Partition is an index of Facts.Partitions, or -1.
type Ends struct {
	Stamps
	Record, Outcome, Partition, Offset column.Packed
	rows                               column.Table
}

// Observations has a row for each time that a record was seen. Each table fills the columns that its
// events have. Partition is an index of Facts.Partitions.
type Observations struct {
	Stamps
	Partition, Offset, Client, Group, Op, Txn column.Packed
	// record is -1 for one that has no Send yet, until the whole history is read.
	record column.Packed
	rows   column.Table
}

// makeTables names the columns that each table fills.
func (f *Facts) makeTables() {
	s := &f.Sends
	s.rows = column.NewTable(&s.Position, &s.Time, &s.Client, &s.Topic, &s.Key, &s.Seq, &s.Value, &s.Txn, &s.source)
	e := &f.Ends
	e.rows = column.NewTable(&e.Position, &e.Time, &e.Record, &e.Outcome, &e.Partition, &e.Offset)
	f.Polls.makeTable(&f.Polls.Client, &f.Polls.Op, &f.Polls.Txn)
	f.Processes.makeTable(&f.Processes.Client, &f.Processes.Group, &f.Processes.Txn)
	f.Entries.makeTable()
	f.live.makeTable()
}

func (s *Observations) makeTable(own ...*column.Packed) {
	s.rows = column.NewTable(append(own, &s.Position, &s.Time, &s.record, &s.Partition, &s.Offset)...)
}

func (f *Facts) closeTables() {
	f.Sends.rows.Close()
	f.Ends.rows.Close()
	f.Polls.rows.Close()
	f.Processes.rows.Close()
	f.Entries.rows.Close()
	f.live.rows.Close()
}

// Len returns the number of rows.
func (s *Observations) Len() int { return s.rows.Len() }

// Record returns the record that a row saw.
func (s *Observations) Record(row int) int { return int(s.record.At(row)) }

// RowsOf yields the rows that saw one of a few records, which are sorted.
func (s *Observations) RowsOf(records []int64) iter.Seq[int] { return s.record.RowsOf(records) }

// InLog says whether a row has a partition and an offset. Only a row of Processes can lack them.
func (s *Observations) InLog(row int) bool { return s.Partition.At(row) >= 0 }

// Alteration is an observation that does not match its Send.
type Alteration struct {
	In         *Observations
	Row        int
	WrongTopic bool
	// Early says that it stands before its Send.
	Early bool
}

// Jump is a row of Polls that is not the next offset. From is the row that it is measured against:
// the last for a step back, and the highest for a step forward.
type Jump struct{ From, To int32 }
