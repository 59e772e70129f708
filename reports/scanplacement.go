package reports

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

var partitionerUsers = map[string]string{
	partitioners.Murmur2: "Java's default", partitioners.CRC32: "librdkafka's default",
	partitioners.FNV1a: "sarama's default",
}

func describePlacement(r *topiccheck.Result) (lines []string) {
	for _, change := range r.Changes {
		before, after := r.Placement[change.Before], r.Placement[change.After]
		at := when(!change.At.IsZero(), " at about "+stamp(change.At))
		switch change.Kind {
		case topiccheck.PartitionsAdded:
			lines = append(lines,
				fmt.Sprintf("The topic grew from %d to %d partitions%s.", before.Partitions, after.Partitions, at))
		case topiccheck.PartitionerChanged:
			lines = append(lines,
				fmt.Sprintf("The partitioner changed from %s to %s%s.", before.Partitioner, after.Partitioner, at))
		default:
			lines = append(lines, fmt.Sprintf("Two partitioners write this topic together: %s and %s.",
				before.Partitioner, after.Partitioner))
		}
	}
	for _, p := range r.Placement {
		what := fmt.Sprintf("%s (%s) over %d partitions", p.Partitioner, partitionerUsers[p.Partitioner], p.Partitions)
		switch p.Partitioner {
		case topiccheck.UnknownPartitioner:
			what = "unknown (a partitioner of your own, or too few keys to tell)"
		case topiccheck.NoKey:
			what = "no key"
		case topiccheck.AnyPartitioner:
			what = "one partition"
		}
		lines = append(lines, what+": "+joined(", ", counted(p.Records, "record"), during(p.From, p.To)))
	}
	return lines
}

func describeSkew(r *topiccheck.Result) string {
	if r.Counts.Records == 0 {
		return ""
	}
	text := fmt.Sprintf("The fullest partition has %.2f times the mean.", r.Skew)
	if len(r.HotKeys) > 0 {
		text += fmt.Sprintf(" The hottest key, %q, has %s of the records.",
			r.HotKeys[0].Key, percent(r.HotKeys[0].Records, r.Counts.Records))
	}
	return text
}

func describeResize(r *topiccheck.Resize) string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("With %s, %s would move %s of %s (%s).", counted(r.Partitions, "partition"), r.Partitioner,
		number(r.Moved), counted(r.Keys, "key"), percent(r.Moved, r.Keys)) +
		when(r.Assumed, " That partitioner is assumed, since none was found to explain the topic.")
}
