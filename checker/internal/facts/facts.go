package facts

import (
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
	// OutOfTurn says that some observation has no earlier Send.
	OutOfTurn bool
	// Jumps lists the polls that did not directly follow their consumer's last in that partition.
	Jumps column.Paged[Jump]
	// Resumes lists the first poll after each assignment, unless a seek came between. An imported history has none.
	Resumes column.Paged[Resume]
	// PollGroups holds the groups that polls name.
	PollGroups map[history.Name]bool
	// SharedPolls counts the polls of share groups. They make no Jumps and no Resumes.
	SharedPolls int
	// Txns holds the transactions from index 1.
	Txns       []Txn
	Partitions []Partition
	// Others holds the events that are not about one record.
	Others []Event
	// Failures holds the sends that ended with an error, in the order of their ends.
	Failures []Failure
	Probes   []Probe
	Effects  Effects

	Log    Log
	Groups []*Group

	partitions column.Map[int32]
	// live holds the live read, of which Entries gets what Kafka has removed since.
	live Observations
	// tombstones lists the records that are, in order.
	tombstones []int32
	// groupOf holds the group that each client last polled for.
	groupOf []history.Name
	ids     column.Index
	// failedPolls lists the rows of Polls whose operation failed or got no answer.
	failedPolls []int32
	// ends holds each record's row in Ends, plus one.
	ends column.Paged[int32]
	// marks holds each record's outcome and flags, which most checks ask for.
	marks []uint8
	// roots holds each record's root. It is nil if no record derives from another.
	roots []int32
	// topics holds the partitions of each topic, in order.
	topics map[string][]int
}

// Txn is a transaction.
type Txn struct {
	ID uint64
	// Commit and End are the positions of TxnCommit and TxnEnd, or Never. EndTime is the latter's time.
	Commit, End, EndTime int64
	// Asked is when its producer asked for it to end.
	Asked int64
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
	// Start is the highest LogStart since its topic was created. Starts lists them all.
	Start  int64
	Starts []StartSample
	// Compacted says that the header lists its topic as that.
	Compacted bool
	// Final says that the final read took it on.
	Final bool
	// Output says that it belongs to a group's history.Group.Output.
	Output bool
	// passed holds the stretches that consumers read through, apart and in order. Only imports have them.
	passed []stretch
	// followed holds the stretches that the live read got through, and live its rows, both in order.
	followed []stretch
	live     []int32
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

// PartitionsOf returns the indexes of a topic's partitions, in order.
func (f *Facts) PartitionsOf(topic string) []int { return f.topics[topic] }

// Topics counts the topics that have a partition.
func (f *Facts) Topics() int { return len(f.topics) }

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
