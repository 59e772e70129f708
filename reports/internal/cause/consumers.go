package cause

import (
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
)

// reorder explains why late took effect after early, which it precedes.
func (e evidence) reorder(late, early checker.Record) *Explanation {
	switch processing := e.consumer("processing"); {
	case late.Topic != early.Topic && late.Source != 0 && e.consumer("on-failure") == "retry-topic":
		return because("A record that failed went to the retry topic, and later records were processed while it waited there.").
			then("Pause the partition and try the record again in place.", inScenario, "consumers: {on-failure: pause}")
	case late.Topic != early.Topic || late.Source != 0:
	case late.Partition != early.Partition:
		return e.split(late, early)
	case late.Offset > early.Offset:
		return e.writeReorder()
	case late.Consumer != early.Consumer && e.consumer("commit") == "before-processing" &&
		len(e.firings(at(late.Polled), at(late.Processed), "freeze-consumer")) > 0:
		return because("%s committed records and lost the partition before it had processed them, so %s went on with later ones first.", late.Consumer, early.Consumer).
			then("Store the offsets in the sink, which then refuses a former owner.", inScenario, "consumers: {commit: in-sink}")
	case late.Consumer != early.Consumer:
	case processing == "pool" && late.Key == early.Key:
		return because("The log had the records in order, but any of the consumer's %s workers could take one, and a quick worker overtook a slow one.", e.consumer("workers")).
			then("Choose the worker by the record's key.", inScenario, "consumers: {processing: keyed-pool}")
	case processing == "pool" || processing == "keyed-pool":
		return because("The log had the records in order, but different workers of one consumer processed them side by side.").
			then("Process in the thread that polls.", inScenario, "consumers: {processing: inline}")
	}
	return nil
}

// split explains why two records that have an order are in two partitions.
func (e evidence) split(late, early checker.Record) *Explanation {
	partitioner, successor := e.producer("partitioner"), e.producer("handover.partitioner")
	switch {
	case late.Key != early.Key:
		return because("Records of different keys went to partitions %d and %d, and Kafka keeps an order only within a partition.", late.Partition, early.Partition).
			then("Use one partition, or claim order by key only.", inScenario, "topic: {partitions: 1}")
	case partitioner == "by-type":
		return because("The partitioner routes by record type, so key %s was in partitions %d and %d, which were consumed at different speeds.", late.Key, late.Partition, early.Partition).
			then("Route by the entity.", inScenario, "producers: {partitioner: by-entity}")
	case partitioner == "round-robin" || partitioner == "sticky" || e.producer("record-key") == "none" && partitioner != "by-entity":
		return because("The records of %s were not placed by their key, so they went to partitions %d and %d, which were consumed at different speeds.", late.Key, late.Partition, early.Partition).
			then("Give each record its entity as the Kafka key, and hash that.", inScenario, "producers: {record-key: entity, partitioner: murmur2}")
	case successor != "" && successor != partitioner && late.Producer != early.Producer:
		return because("Producers that hash with %s and with %s put key %s in partitions %d and %d, and its new records overtook the old ones.", partitioner, successor, late.Key, late.Partition, early.Partition).
			then("Have every producer use one hash.", inScenario, "producers: {handover: {partitioner: "+partitioner+"}}")
	case len(e.firings(0, at(early.Acked), "add-partitions")) > 0:
		return because("Adding partitions moved key %s from partition %d to %d, and its new records were processed while old ones still waited in partition %[2]d.", late.Key, late.Partition, early.Partition).
			then("Before adding partitions, pause the producers and let the consumers catch up. Resume when every producer knows the new count.", inScenario, "producers: {on-add-partitions: drain}")
	}
	return nil
}

// lostHold says how the consumer that had a record's partition at one time lost it before another.
func (e evidence) lostHold(r checker.Record, from, to float64) string {
	changes := e.changes(r, e.Group)
	next := slices.IndexFunc(changes, func(c checker.Change) bool { return from < c.Time && c.Time <= to })
	switch {
	case next < 0:
		return ""
	case changes[next].Crashed:
		return "crashed"
	}
	return "lost the partition"
}

func (e evidence) lostDelivery(r checker.Record) *Explanation {
	fate, commit := e.lostHold(r, at(r.Polled), math.Inf(1)), e.consumer("commit")
	afterwards := []string{inConsumer, "enable.auto.commit=false", inScenario, "consumers: {commit: after-processing}"}
	switch {
	case r.Polled == nil && e.consumer("auto.offset.reset") == "latest":
		return because("A consumer took the partition with no stored offset, and auto.offset.reset=latest made it start after records that were waiting.").
			then("Start at the earliest offset.", inConsumer, "auto.offset.reset=earliest")
	case r.Polled == nil:
	case e.consumer("on-failure") == "skip" && len(e.firings(at(r.Sent), at(r.Polled)+1, "sink-outage", "poison")) > 0:
		return because("The consumer is set to skip a record that fails, and records failed.").
			then("Pause the partition, and try again or take a correction.", inScenario, "consumers: {on-failure: replay}")
	case fate != "" && commit == "auto":
		return because("Auto-commit stored the offsets of records that were polled and still waited to be processed; then %s %s, and the next owner started after them.", r.Consumer, fate).
			then("Turn auto-commit off, and commit only what has been processed.", afterwards...)
	case fate != "" && commit == "before-processing":
		return because("%s committed records before it processed them, and then %s.", r.Consumer, fate).
			then("Commit after processing.", afterwards[2:]...)
	}
	return nil
}

func (e evidence) redelivery(first, again checker.Record) *Explanation {
	transactional := []string{inScenario, "consumers: {commit: transactional}"}
	switch fate := e.lostHold(first, at(first.Polled), at(again.Processed)); {
	case first.ID == again.ID && first.Offset != again.Offset:
		return e.duplicateWrite(first)
	case first.ID != again.ID && first.Source == again.Source && first.Producer != again.Producer && e.consumer("commit") != "transactional":
		return because("%s wrote its output and did not commit its input, so %s wrote the output again.", first.Producer, again.Producer).
			then("Commit the offsets in one transaction with the outputs.", transactional...)
	case first.ID != again.ID:
	case fate == "" && first.Consumer == again.Consumer && e.consumer("rewind.records") != "" && e.consumer("output") != "":
		return because("%s sought back on purpose, and wrote its outputs again.", first.Consumer).
			then("Do not rewind a group that writes outputs.")
	case fate == "" && first.Consumer == again.Consumer && e.consumer("rewind.records") != "":
		return because("The consumer sought back on purpose, and its sink applied the records again.").
			then("Have the sink drop the ids that it has seen.", inScenario, "consumers: {deduplicate: true}")
	case fate == "" && e.consumer("unfenced") == "":
	case e.consumer("commit") == "in-sink" && e.consumer("unfenced") != "":
		return because("The sink does not check offsets, so it took a record from both its former and its present owner.").
			then("Have the sink refuse an offset below the one that it has stored.", inScenario, "consumers: {unfenced: false}")
	case slices.Contains([]string{"", "in-sink", "transactional"}, e.consumer("commit")):
	case e.consumer("commit") == "before-processing" && slices.ContainsFunc(e.Incidents, func(i checker.Incident) bool { return i.Kind == "lost-commit" }):
		return because("The group's offset went back behind a commit that had been acknowledged, so %s processed the records again.", again.Consumer).
			then("Have the sink drop the ids that it has seen.", inScenario, "consumers: {deduplicate: true}")
	case e.consumer("commit") == "before-processing":
	case e.Claim.Delivery == "at-most-once":
		return because("%s processed records and %s with their offsets uncommitted (commit: %s), so %s processed them again.", first.Consumer, fate, e.consumer("commit"), again.Consumer).
			then("Commit before processing.", inScenario, "consumers: {commit: before-processing}")
	case e.consumer("output") != "":
		return because("%s wrote its outputs and %s before it had committed, so %s wrote them again.", first.Consumer, fate, again.Consumer).
			then("Commit the offsets in one transaction with the outputs.", transactional...)
	default:
		return because("%s processed records and %s before their offsets were committed, so %s processed them again.", first.Consumer, fate, again.Consumer).
			then("Store the offsets in the sink, in one transaction with the effects, or have the sink drop the ids that it has seen.", inScenario, "consumers: {commit: in-sink}")
	}
	return nil
}

func (e evidence) dirtyRead(r checker.Record) *Explanation {
	if e.consumer("isolation.level") != "read_uncommitted" {
		return nil
	}
	return because("%s reads with isolation.level=read_uncommitted, so it got records of transactions that had not committed.", r.Consumer).
		then("Read committed records only.", inConsumer, "isolation.level=read_committed")
}
