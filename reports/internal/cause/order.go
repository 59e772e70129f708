package cause

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// reorder explains why late took effect after early, which it precedes.
func (e evidence) reorder(late, early checker.Record) *Explanation {
	processing := e.consumer("processing")
	switch {
	case late.Topic != early.Topic && late.Source != 0 && e.consumer("on-failure") == "retry-topic":
		return because("Record %d failed and went to the retry topic %s, "+
			"and a later record was processed while it waited there.", cmp.Or(late.Origin, &late).ID, late.Topic).
			advise("Pause the partition and try the record again in place.", consumersKeys("on-failure: pause"))
	case late.Topic != early.Topic || late.Source != 0:
	case late.Partition != early.Partition:
		return e.split(late, early)
	case late.Offset > early.Offset:
		return e.writeReorder()
	case late.Consumer != early.Consumer:
		return e.reorderAcrossOwners(late, early)
	case processing == "pool" && late.Key == early.Key:
		return because("The log had the records in order, but any of the consumer's %s workers could take one, "+
			"and a quick worker overtook a slow one.", e.consumer("workers")).
			advise("Choose the worker by the record's key.", consumersKeys("processing: keyed-pool"))
	case processing == "pool" || processing == "keyed-pool":
		return because("The log had the records in order, "+
			"but different workers of one consumer processed them side by side.").
			advise("Process in the thread that polls.", consumersKeys("processing: inline"))
	}
	return nil
}

func (e evidence) reorderAcrossOwners(late, early checker.Record) *Explanation {
	freezes := e.having(history.FreezesConsumer, at(late.Polled), at(late.Processed))
	if len(freezes) == 0 || e.consumer("commit") != "before-processing" {
		return nil
	}
	return because("%s committed records and lost the partition before it had processed them, "+
		"so %s went on with later ones first.", late.Consumer, early.Consumer).through(freezes...).
		advise("Store the offsets in the sink, which then refuses a former owner.", consumersKeys("commit: in-sink"))
}

// split explains why two records that have an order are in two partitions.
func (e evidence) split(late, early checker.Record) *Explanation {
	partitioner := e.producer("partitioner")
	successor := e.producer("handover.partitioner")
	added := e.having(history.AddsPartitions, 0, at(early.Acked))
	// Either record's producer may be the one that ignores keys.
	either := func(is func(partitioner, recordKey string) bool) bool {
		return slices.ContainsFunc([]string{late.Producer, early.Producer}, func(client string) bool {
			return is(e.ProducerSetting(client, "partitioner"), e.ProducerSetting(client, "record-key"))
		})
	}
	switch {
	case late.Key != early.Key:
		return because("Records of different keys went to partitions %d and %d, "+
			"and Kafka keeps an order only within a partition.", late.Partition, early.Partition).
			advise("Use one partition, or claim order by key only.",
				scenarioKeys(history.RoleTopic, "topic", "partitions: 1"))
	case either(routesByType):
		return because("The partitioner routes by record type, so key %s was in partitions %d and %d, "+
			"which were consumed at different speeds.", late.Key, late.Partition, early.Partition).
			advise("Route by the entity.", producersKeys("partitioner: by-entity"))
	case either(ignoresKeys):
		return because("The records of %s were not placed by their key, so they went to partitions %d and %d, "+
			"which were consumed at different speeds.", late.Key, late.Partition, early.Partition).
			advise("Give each record its entity as the Kafka key, and hash that.",
				producersKeys("record-key: entity, partitioner: murmur2"))
	case e.partitionersDiffer(late, early):
		return e.mixedPartitioners(late, early)
	case successor != "" && successor != partitioner && late.Producer != early.Producer:
		return because("Producers that hash with %s and with %s put key %s in partitions %d and %d, "+
			"and its new records overtook the old ones.",
			partitioner, successor, late.Key, late.Partition, early.Partition).
			advise("Have every producer use one hash.", producersKeys("handover: {partitioner: "+partitioner+"}"))
	case len(added) > 0:
		return because("Adding partitions moved key %s from partition %d to %d, "+
			"and its new records were processed while old ones still waited in partition %[2]d.",
			late.Key, late.Partition, early.Partition).through(added...).
			advise("Before adding partitions, pause the producers and let the consumers catch up. "+
				"Resume when every producer knows the new count.", producersKeys("on-add-partitions: drain"))
	}
	return nil
}

func routesByType(partitioner, _ string) bool { return partitioner == "by-type" }

func ignoresKeys(partitioner, recordKey string) bool {
	return partitioner == "round-robin" || partitioner == "sticky" || recordKey == "none" && partitioner != "by-entity"
}
