package topiccheck

import (
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// Result is the judgement of a topic. Its JSON form is a scan's result.json, in which no list is null.
type Result struct {
	Version int `json:"version"`
	// Verdict is one of the checker's.
	Verdict string `json:"verdict"`
	// Reasons says what keeps the topic from passing, other than forbidden anomalies.
	Reasons []string      `json:"reasons"`
	Claim   history.Claim `json:"claim"`
	Topic
	// Anomalies are proven, and Suggested are not.
	Anomalies []Anomaly `json:"anomalies"`
	Suggested []Anomaly `json:"suggested"`
	// Excused are the missing records that something in sight explains.
	Excused []Excuse  `json:"excused"`
	Checks  []Checked `json:"checks"`
	// Unchecked says which forbidden anomalies the scan could not have found, and why.
	Unchecked []string `json:"unchecked"`
	// Notes are whatever else a reader should know.
	Notes []string `json:"notes"`
	// Placement is in the order of time, with the records that no partitioner explains last.
	Placement []Placement `json:"placement"`
	Changes   []Change    `json:"placement_changes"`
	HotKeys   []HotKey    `json:"hot_keys"`
	// Skew is the records of the fullest partition, over the mean of all.
	Skew    float64  `json:"skew"`
	Resize  *Resize  `json:"resize,omitempty"`
	Against *Against `json:"against,omitempty"`
	// KeyRecords counts the records of each entity, the most first.
	KeyRecords []int32 `json:"-"`
}

// Topic describes what was read of a topic.
type Topic struct {
	Name    string   `json:"topic,omitempty"`
	Sources []Source `json:"sources"`
	Counts  Counts   `json:"counts"`
	// From and To are the lowest and the highest timestamp.
	From       time.Time    `json:"from,omitzero"`
	To         time.Time    `json:"to,omitzero"`
	Partitions []Partition  `json:"partitions"`
	Unreadable []Unreadable `json:"unreadable"`
}

// Source is one file, standard input, or a cluster.
type Source struct {
	Name string `json:"name"`
	// Format is "kcat", "console-consumer" or "live", or empty for a dump with no record.
	Format  string `json:"format"`
	Records int64  `json:"records"`
	// DamagedLines look like a record and are none. OtherLines are those such as the tool's own log.
	DamagedLines int64 `json:"damaged_lines"`
	OtherLines   int64 `json:"other_lines"`
	BlankLines   int64 `json:"blank_lines"`
	// Cut says that a dump ends within a record.
	Cut bool `json:"cut"`
	// Incomplete says why a live topic was not read to its end.
	Incomplete string `json:"incomplete,omitempty"`
	// Uncommitted counts the offsets of a live topic that an open transaction holds back.
	Uncommitted int64 `json:"uncommitted,omitempty"`
}

// Counts sizes a topic.
type Counts struct {
	Records int64 `json:"records"`
	// Keys counts the entities.
	Keys       int64 `json:"keys"`
	Partitions int   `json:"partitions"`
	// Bytes is the size of all values.
	Bytes      int64 `json:"bytes"`
	Unreadable int64 `json:"unreadable"`
	// Overlap counts the records that were read again from another dump, and are not among Records.
	Overlap int64 `json:"overlap"`
}

// Partition is what was read of one.
type Partition struct {
	Partition   int32 `json:"partition"`
	Records     int64 `json:"records"`
	FirstOffset int64 `json:"first_offset"`
	LastOffset  int64 `json:"last_offset"`
}

// Unreadable is the records that have one Flaw.
type Unreadable struct {
	Kind     string     `json:"kind"`
	Count    int64      `json:"count"`
	Examples []Position `json:"examples"`
}

// Position is where a record is.
type Position struct {
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
}

// Anomaly is all that was found of one kind.
type Anomaly struct {
	Kind string `json:"kind"`
	// Count is the number of missing, repeated or displaced records, or of split keys.
	Count    int64     `json:"count"`
	Allowed  bool      `json:"allowed"`
	Meaning  string    `json:"meaning"`
	Examples []Example `json:"examples"`
}

// Example is one instance of an anomaly.
type Example struct {
	Summary string `json:"summary"`
	// Unproven says what else could explain an instance that is only suggested.
	Unproven string `json:"unproven,omitempty"`
	// Missing is set for a gap.
	Missing *Range `json:"missing,omitempty"`
	// Records begins with the repeated, displaced or lost one. For a gap it has those on both sides.
	Records []Shown `json:"records"`
}

// Range is sequence numbers, with both ends.
type Range struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Shown is a record in an example.
type Shown struct {
	ID  string `json:"id,omitempty"`
	Key string `json:"key,omitempty"`
	Seq *int64 `json:"seq,omitempty"`
	Position
	Time time.Time `json:"time,omitzero"`
	// Output says that the position and the time are in the topic of Against.
	Output bool `json:"output,omitempty"`
}

// Excuse counts the missing records that have one explanation.
type Excuse struct {
	Kind  string `json:"kind"`
	Count int64  `json:"count"`
	Why   string `json:"why"`
}

// Checked says how many records, or pairs of them, could have shown an anomaly.
type Checked struct {
	Name     string `json:"name"`
	Examined int64  `json:"examined"`
}

// The values of Placement.Partitioner, other than those of the package partitioners.
const (
	// UnknownPartitioner has the records that no known hash explains.
	UnknownPartitioner = "unknown"
	// NoKey has the records without a key.
	NoKey = "no-key"
	// AnyPartitioner has the records of a topic with one partition.
	AnyPartitioner = "any"
)

// Placement is the records that one partitioner placed, while it knew of one number of partitions.
type Placement struct {
	Partitioner string    `json:"partitioner"`
	Partitions  int       `json:"partitions"`
	Records     int64     `json:"records"`
	From        time.Time `json:"from,omitzero"`
	To          time.Time `json:"to,omitzero"`
}

// The kinds of Change.
const (
	PartitionsAdded    = "partitions-added"
	PartitionerChanged = "partitioner-changed"
	MixedPartitioners  = "mixed-partitioners"
)

// Change is a reason why keys moved.
type Change struct {
	Kind string `json:"kind"`
	// Before and After are indexes into Placement.
	Before int `json:"before"`
	After  int `json:"after"`
	// At is the time of the first record that only the later placement explains.
	At time.Time `json:"at,omitzero"`
}

// HotKey is one of the entities with the most records.
type HotKey struct {
	Key     string `json:"key"`
	Records int64  `json:"records"`
}

// Resize says how many Kafka keys would move if the topic had another number of partitions.
type Resize struct {
	Partitions  int    `json:"partitions"`
	Partitioner string `json:"partitioner"`
	// Assumed says that no partitioner explains the topic, and that Java's was taken.
	Assumed bool  `json:"assumed,omitempty"`
	Keys    int64 `json:"keys"`
	Moved   int64 `json:"moved"`
}

// Against describes the output topic.
type Against struct {
	Topic
	// Arrived counts the input's ids that it has. Foreign counts its records whose id the input does not have.
	Arrived int64 `json:"arrived"`
	Foreign int64 `json:"foreign"`
}
