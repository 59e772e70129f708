package environment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// TopicPartition is a partition of a topic.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Compare orders by topic, and then by partition.
func (tp TopicPartition) Compare(other TopicPartition) int {
	return cmp.Or(cmp.Compare(tp.Topic, other.Topic), cmp.Compare(tp.Partition, other.Partition))
}

// Describe names the partition in a message.
func (tp TopicPartition) Describe() string {
	return fmt.Sprintf("partition %d of %s", tp.Partition, tp.Topic)
}

// Offsets holds an offset for each of some partitions.
type Offsets map[TopicPartition]int64

// Partitions lists them in order.
func (o Offsets) Partitions() []TopicPartition {
	return slices.SortedFunc(maps.Keys(o), TopicPartition.Compare)
}

// Of returns a copy with only these topics.
func (o Offsets) Of(topics ...string) Offsets {
	kept := maps.Clone(o)
	maps.DeleteFunc(kept, func(tp TopicPartition, _ int64) bool { return !slices.Contains(topics, tp.Topic) })
	return kept
}

// Progress says how far a consumer group, or the user's application, has got.
type Progress struct {
	// Label names it in a message.
	Label string
	// Topics are those that it must read to their ends.
	Topics []string
	// Positions holds the offset below which it has nothing left to do, for each partition in which that is known.
	Positions Offsets
	// Inferred says that it cannot be asked for its position, which shows only in the records that it handles.
	Inferred bool
	// Processed holds the ids of the producers' records that it has processed at least once. It keeps growing.
	Processed *IDSet
	// Moved is when it last got further in a way that the fields above do not show.
	Moved time.Time
	// Unproven lists partitions of the producers' topic in which a sentinel could show that it is done.
	Unproven []TopicPartition
}
