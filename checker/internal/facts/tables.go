package facts

import (
	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// Stamps say when each row's event happened.
type Stamps struct{ Position, Time column.Packed }

// Sends has a row for each record.
type Sends struct {
	Stamps
	Client, Topic, Key, Seq, Sum, Value, Txn column.Packed
	// source and root are distances back, so that records which derive from nothing cost nothing.
	source, root column.Packed
}

// Ends has a row for each Sent. Partition is an index of Facts.Partitions, or -1.
type Ends struct {
	Stamps
	Record, Outcome, Partition, Offset column.Packed
}

// Observations has a row for each time that a record was seen. Each table fills the columns that its
// events have. Partition is an index of Facts.Partitions.
type Observations struct {
	Stamps
	Partition, Offset, Client, Group, Op, Txn column.Packed
	// record is negative for one that had no Send yet. It then leads to late.
	record column.Packed
	late   []int32
}

// Len returns the number of rows.
func (s *Observations) Len() int { return s.record.Len() }

// Record returns the record that a row saw.
func (s *Observations) Record(row int) int {
	record := s.record.Int(row)
	if record < 0 {
		return int(s.late[-record-1])
	}
	return record
}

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
