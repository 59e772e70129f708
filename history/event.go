package history

import (
	"strconv"
	"strings"
	"time"
)

// Name represents a string (a client, topic, key, group or message) in one history.
// Writer.Name gives one out and Reader.Text turns it back. The zero Name is the empty string.
type Name uint32

// Outcome says how an operation ended.
type Outcome uint8

// The outcomes. Their numbers are part of the file format.
const (
	// OK means that the operation happened.
	OK Outcome = iota + 1
	// Fail means that it certainly did not happen.
	Fail
	// Unknown means that it may have happened, may yet happen, or may never.
	Unknown
)

// NoOffset marks an offset that is not known, or that no broker gave (acks=0).
const NoOffset int64 = -1

// NoPartition marks a partition that is not known.
const NoPartition int32 = -1

// HarnessKeyPrefix begins the key of each record that Ordeal sends for its own ends, such as to
// learn a reader's position. Those records are no evidence for a claim. Stored histories have the value.
const HarnessKeyPrefix = "ordeal-nudge-"

// Type says what an Event is, and so which of its fields mean something.
type Type uint8

// The event types, each with the fields that it uses besides Time. Their numbers are part of the
// file format: add at the end.
const (
	// Send invokes a write: Client, Topic, Key, ID, Seq, Sum, and where they apply Txn, Source,
	// Value (what a ledger adds or a status table stores) and Text (Tombstone).
	Send Type = iota + 1
	// Sent ends a Send: ID, Outcome, Partition, Offset, Text (the error). A Send with no Sent is
	// unknown. OK with NoOffset is a success that no broker confirmed.
	Sent
	// Poll is one record handed to a consumer: Client, Group, Topic, Partition, Offset, ID, Sum,
	// Op (the same for all records of one poll), Txn. ID 0 is a record that could not be decoded.
	// An Outcome other than OK marks a poll in an operation that failed or got no answer. Key may be SharedPoll.
	Poll
	// Process says that a record's effect took hold: Client, Group, Topic, Partition, Offset, ID.
	// With Txn, it took hold only if that transaction committed. An effect that has no place in a
	// log, such as a row of a table, has no Topic, NoPartition and NoOffset. It counts toward loss
	// and duplication only, so it may be recorded late and in any order.
	Process
	// Read is one record of the final read: Topic, Partition, Offset, ID, Sum.
	Read
	// LogEnd is an end offset that the final read must reach: Topic, Partition, Offset. Every
	// partition gets one before any ReadEnd. A later one replaces an earlier one.
	LogEnd
	// ReadEnd says that the final read returned all that lies below Offset: Topic, Partition, Offset.
	ReadEnd
	// Assign gives a consumer a partition and a new position in it: Client, Group, Topic,
	// Partition, Value (the group's generation; 0 if there is none).
	Assign
	// Keep says that a consumer holds a partition, and its position, into a new generation:
	// the fields of Assign.
	Keep
	// Revoke takes a partition from a consumer: Client, Group, Topic, Partition.
	Revoke
	// Seek moves a consumer on purpose: Client, Topic, Partition, Offset.
	Seek
	// Crash ends a client abruptly, with all that it owned: Client, Text (why, if no fault asked
	// for it). Its successor has a new name.
	Crash
	// Commit invokes an offset commit for one partition: Client, Group, Topic, Partition, Offset
	// (the next to read), Op (unique in the history), Txn.
	Commit
	// Committed ends a Commit: Op, Outcome, Text (the error).
	Committed
	// EndOffset is a successful read of a partition's high watermark: Client, Topic, Partition,
	// Offset, Began.
	EndOffset
	// GroupOffset is a successful read of a group's committed offset: Client, Group, Topic,
	// Partition, Offset (NoOffset if none is committed), Began.
	GroupOffset
	// TxnCommit invokes a transaction's commit: Client, Txn.
	TxnCommit
	// TxnAbort invokes a transaction's abort: Client, Txn.
	TxnAbort
	// TxnEnd ends a transaction: Client, Txn, Outcome (OK committed, Fail aborted), Text (the error).
	TxnEnd
	// Drained says that a group will do nothing more below Offset: Group, Topic, Partition, Offset.
	Drained
	// State is an entity's final value in a group's sink: Group, Key, Value, and for the user's service Text (the
	// effect that gave it). With the Outcome Fail it has no one whole number, and Text says what it has.
	State
	// Probe is a fresh client's attempt to write and read a topic of its own: Outcome, Began, Text.
	Probe
	// FaultStart begins one firing of a fault: Op (unique among firings), Value (the fault's index
	// in Header.Faults), Key (the firing's kind), Text (what it was aimed at).
	FaultStart
	// FaultProof says whether a firing landed: Op, Outcome (OK if it did), Text (what was measured).
	FaultProof
	// FaultEnd ends a firing: Op, Outcome (OK unless its repair failed), Text (the error).
	FaultEnd
	// FaultRecovered is the first moment after FaultEnd at which the cluster was healthy: Op, Text (what
	// the harness did to bring that about, if the cluster did not recover by itself).
	FaultRecovered
	// Leader samples a partition when it changes: Topic, Partition, Value (the leader's node id,
	// -1 if none), Seq (the leader epoch), Text (the in-sync replicas, such as "1,2,3").
	Leader
	// Controller samples the active controller when it changes: Value (its node id, -1 if none).
	Controller
	// Phase marks a step of the run: Text is one of the Phase constants.
	Phase
	// Problem is a reason, seen by the harness, why the run cannot pass: Key (one of the Problem
	// constants), Text.
	Problem
	// Join says that a consumer started as a member of a group, with or without work: Client, Group.
	Join
	// FaultTarget follows a FaultStart, once for each broker that the firing hits: Op, Value (the
	// broker's id). A firing that takes brokers in turn has one as each turn begins, with its number as Seq.
	FaultTarget
	// Exempt says that a group owes a record no effect, since its Effect.When does not hold for it: Group, ID.
	Exempt
	// Input shows a record's value as the user's service got it: ID, Text. Only records in an Output have one.
	Input
	// Output shows an effect that is not as the scenario wants it: Group, ID (0 if it names no record), Topic,
	// Partition and Offset as in its Process, Text (the effect, for the first few), Outcome. That is Fail if its
	// Effect.Check does not hold, Unknown if it could not be read (Key then says why), and OK if it is only
	// shown because its record is Exempt.
	Output
	// Deduplicated is an effect that did not take hold, since it had the idempotency key of an earlier one: Group, ID.
	Deduplicated
	// WireSetting is something that the proxy learned of a process of the user's service: Client, Key (one of the
	// Setting constants), Text (its value).
	WireSetting
	// WireProduce is one partition's part of a Produce request of the service, when it has ended: Client, Topic,
	// Partition, Began, Seq (acks; -1 is all), Key (ProduceIdempotent, or empty), Value (how many records), Sum (a
	// checksum of the first), Outcome (as the client was told), Offset (of the first record, if the broker is known
	// to have written it), Text (the error).
	WireProduce
	// WireCommit is one partition's part of an offset commit of the service, when it has ended: Client, Group, Topic,
	// Partition, Offset, Began, Outcome (as the broker answered), Text (the error), Value (1 in a transaction).
	WireCommit
	// WireMember is a change in the service's part in a group: Client, Group, Key (one of the Member constants),
	// Value (the generation or the member's epoch).
	WireMember
	// Terminate says that a process of the service was sent SIGTERM: Client.
	Terminate
	// WireAssign says that the proxy saw a driver or the service have a partition in a generation: Client, Group,
	// Topic, Partition, Value (the generation or the member's epoch), Key (the member's instance id, or else its id),
	// Text (AssignPolled, or empty if it was assigned the partition).
	WireAssign
	// LogStart is a successful read of the offset below which a log holds nothing: Topic, Partition, Offset, Began.
	LogStart
	// LiveSeek sets the position of the live read, which follows a log as it is written: Topic, Partition, Offset.
	// It takes back what that had read from there on, as after a truncation.
	LiveSeek
	// LiveRead is the next committed record of the live read: the fields of Read.
	LiveRead
	// TopicRecreated says that a topic has been deleted and created again, since Began: Topic.
	TopicRecreated
	// OffsetDeleted says that a group has lost its committed offset, since Began: Group, Topic, Partition.
	OffsetDeleted
	// ShareAcquire is a broker's answer that hands a share group's member the offsets from Offset to Value: Client,
	// Group, Topic, Partition, Seq (their delivery count; 0 if it is not known), Op (the broker's id), Began (when
	// the member asked).
	ShareAcquire
	// ShareAck is a broker's answer to an acknowledgement of those offsets: the fields of ShareAcquire but for Seq,
	// Key (one of the Ack constants), Outcome, Text (the error).
	ShareAck
	// Starved says that Ordeal itself did not get to run, since Began.
	Starved
	// FollowerRead says that a broker has served records of a partition that it did not lead: Topic, Partition, Value
	// (the broker's id), Key (its rack).
	FollowerRead
)

// Tombstone is the Text of a Send whose record has no value, and so deletes its key.
const Tombstone = "tombstone"

// SharedPoll is the Key of a Poll by a member of a share group, which has no position.
const SharedPoll = "shared"

// The Keys of ShareAck events.
const (
	AckAccept  = "accept"
	AckRelease = "release"
	AckReject  = "reject"
)

// The steps of a run, in order.
const (
	// PhaseLoad says that every group has formed. The duration and the faults' times count from here.
	PhaseLoad = "load"
	// PhaseHeal follows the last firing's repair. Producers stop invoking sends.
	PhaseHeal = "heal"
	// PhaseRecovered says that every node is up and every replica in sync.
	PhaseRecovered = "recovered"
	// PhaseEnd is the last event of a history that was not cut short.
	PhaseEnd = "end"
)

// Event is one thing that a client or the harness saw. Events are in the order in which they
// were recorded, which is their real-time order: an invocation is recorded before it acts, and
// an outcome after it is known.
type Event struct {
	// Time counts from the start of the history, on one monotonic clock.
	Time time.Duration
	// Began is when a read was invoked; Time is when it returned.
	Began time.Duration
	// ID is a record's number, above zero and unique in the history.
	ID uint64
	// Source is the ID of the record that a derived record was made from.
	Source uint64
	// Txn is a transaction's number, unique in the history. Zero is no transaction.
	Txn uint64
	// Op ties together the events of one poll, commit or firing.
	Op uint64
	// Seq is the place that a record's producer gave it among its sends, before any hand-off to threads.
	Seq    int64
	Offset int64
	Value  int64
	// Sum is a checksum of a record's key and value, as sent or as read.
	Sum       uint32
	Partition int32
	Client    Name
	Group     Name
	Topic     Name
	// Key is the entity that a record belongs to, even if its Kafka key is empty.
	Key     Name
	Text    Name
	Type    Type
	Outcome Outcome
}

// ParseReplicas returns the node ids in the Text of a Leader event. It skips whatever is not a number.
func ParseReplicas(text string) (ids []int32) {
	for field := range strings.SplitSeq(text, ",") {
		if id, err := strconv.ParseInt(strings.TrimSpace(field), 10, 32); err == nil {
			ids = append(ids, int32(id))
		}
	}
	return ids
}
