package cause

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// javasHash is the one hash that every library has.
const javasHash = "murmur2"

// partitionersDiffer says that two records came from producers whose partitioners are known, and not the same.
func (e evidence) partitionersDiffer(a, b checker.Record) bool {
	first, second := e.Partitioner(a.Producer), e.Partitioner(b.Producer)
	return first != "" && second != "" && first != second
}

func (e evidence) mixedPartitioners(late, early checker.Record) *Explanation {
	advice := "Have every producer use one hash."
	var entries []string
	for _, client := range e.ProducerOfEachEntry() {
		switch {
		case e.Partitioner(client) == javasHash:
			entries = append(entries, "{}")
		case e.ProducerSetting(client, "defaults") == "library":
			entries = append(entries, "{defaults: ordeal, partitioner: "+javasHash+"}")
		default:
			entries = append(entries, "{partitioner: "+javasHash+"}")
		}
	}
	if slices.Contains([]string{e.Partitioner(late.Producer), e.Partitioner(early.Producer)}, "crc32") {
		advice += " librdkafka has Java's as partitioner=murmur2_random."
	}
	fix := producersKeys("")
	fix.Settings = []string{"producers: [" + strings.Join(entries, ", ") + "]"}
	return because("%s put key %s in partition %d, and %s in partition %d, which was consumed sooner.",
		e.withPartitioner(late.Producer), late.Key, late.Partition, e.withPartitioner(early.Producer), early.Partition).
		advise(advice, fix)
}

// withPartitioner describes a producer, as in "producer 3 (librdkafka@2.3.0, crc32)".
func (e evidence) withPartitioner(client string) string {
	traits := e.ProducerSetting(client, "client") + ", " + e.Partitioner(client)
	return client + " (" + strings.TrimPrefix(traits, ", ") + ")"
}
