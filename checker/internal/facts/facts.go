package facts

import (
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Never is a position or a time after all others.
const Never = int64(1) << 62

// Facts is one history. It does not change once Read has returned it.
type Facts struct {
	Header    history.Header
	Truncated bool
	Text      func(history.Name) string
	// Events counts the events, and Names is above every Name in them. End is the last one's time.
	Events int64
	Names  int
	End    int64

	Sends Sends
	// Sent counts the records that have a Send. Those after them were only read.
	Sent int
	Ends Ends
	// Polls and Processes are those events. Entries is what the log is made of.
	Polls, Processes, Entries Observations
	// Altered lists the observations that do not match their Send.
	Altered []Alteration
	// Jumps lists the polls that did not directly follow their consumer's last in that partition.
	Jumps column.Paged[Jump]
	// Resumes lists the first poll after each assignment, unless a seek came between. An imported history has none.
	Resumes column.Paged[Resume]
	// PollGroups holds the groups that polls name.
	PollGroups map[history.Name]bool
	// Txns holds the transactions from index 1.
	Txns       []Txn
	Partitions []Partition
	// Others holds the events that are not about one record.
	Others []Event
	// SendErrors counts the sends that ended with each error.
	SendErrors map[history.Name]int64
	Probes     []Probe

	Log    Log
	Groups []*Group

	partitions map[uint64]int
	ids        column.Index
	// failedPolls lists the rows of Polls whose operation failed or got no answer.
	failedPolls []int32
	// ends holds each record's row in Ends, plus one.
	ends column.Paged[int32]
	// marks holds each record's outcome and flags, which most checks ask for.
	marks []uint8
}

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

// Txn is a transaction.
type Txn struct {
	ID uint64
	// Commit and End are the positions of TxnCommit and TxnEnd, or Never. EndTime is the latter's time.
	Commit, End, EndTime int64
	// Reported is what the client was told, if anything. Actual adds what the log settles.
	Reported, Actual history.Outcome
	abortInvoked     bool
	// sender is the client of its sends, plus one.
	sender history.Name
}

// Partition is a partition of a topic.
type Partition struct {
	Topic history.Name
	ID    int32
	// End is the last LogEnd or -1, and EndPosition where it stands. Reached is the highest ReadEnd or -1.
	End, EndPosition, Reached int64
	// Final says that the final read took it on.
	Final bool
	// Output says that it belongs to a group's history.Group.Output.
	Output bool
	// passed holds the stretches that consumers read through, apart and in order. Only imports have them.
	passed []stretch
}

// Event is an event of the history with its position.
type Event struct {
	history.Event
	Position int64
}

// Probe is a Probe event.
type Probe struct {
	Event
	// Stepped is the time of the last Phase or FaultEnd before it.
	Stepped int64
}

// Records returns the number of records.
func (f *Facts) Records() int { return f.ids.Len() }

// ID returns a record's ID.
func (f *Facts) ID(record int) uint64 { return f.ids.ID(record) }

// Imported says whether another tool recorded the history, in a format without end offsets.
func (f *Facts) Imported() bool { return f.Header.Origin != "" }

// FiringKind returns the name of the kind of fault that a FaultStart begins.
func (f *Facts) FiringKind(start *history.Event) string {
	if start.Key == 0 && start.Value >= 0 && start.Value < int64(len(f.Header.Faults)) {
		return f.Header.Faults[start.Value].Kind
	}
	return f.Text(start.Key)
}

// Starts says whether an event begins a firing of a fault that has a trait.
func (f *Facts) Starts(e *history.Event, trait history.Trait) bool {
	return e.Type == history.FaultStart && f.Header.FaultKinds[f.FiringKind(e)].Has(trait)
}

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
