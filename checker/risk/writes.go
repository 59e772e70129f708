package risk

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	minISR   = "min.insync.replicas"
	unclean  = "unclean.leader.election.enable"
	inFlight = "max.in.flight.requests.per.connection"
	// lag is a fault that lets one partition fall behind another.
	lag = "crash-consumer"
)

func (s scope) acks() string {
	acks := s.word("acks", s.word("request.required.acks", s.defaults().Acks))
	if acks != "-1" {
		return acks
	}
	return "all"
}

// partitioner is "" for a library's own that is unknown.
func (s scope) partitioner() string {
	if known := knownDefaults(s); known != nil {
		return s.word("partitioner", known.Partitioner)
	}
	return s.word("partitioner", "")
}

// acknowledgements finds a producer that takes less than all replicas for an acknowledgement.
func (f *finder) acknowledgements(p scope) {
	if acks := p.acks(); acks != "all" {
		f.open(anomaly.LostWrite, "kill", "a write is acknowledged before any follower has it", "acks="+acks)
	}
}

// durability finds the ways in which brokers' faults can lose an acknowledged write.
func (f *finder) durability() {
	broker := f.broker
	flushes := f.topic.number("flush.messages", broker.number("log.flush.interval.messages", 0)) == 1
	if f.topic.word(unclean, broker.word(unclean, "false")) == "true" && f.topic.number("replicas", 2) > 1 {
		f.open(anomaly.LostWrite, "kill", "a replica that lacks acknowledged writes may become the leader",
			unclean+"=true")
	}
	if f.topic.number(minISR, broker.number(minISR, f.topic.number("replicas", 2))) < 2 && !flushes {
		f.open(anomaly.LostWrite, "power-loss", "an acknowledged write may be in one broker's memory alone",
			minISR+"=1")
	} else if f.plans(history.LosesUnflushed, history.TargetAll) && !flushes {
		f.open(anomaly.LostWrite, "power-loss",
			"all replicas lose power, and none has to flush a write before it is acknowledged",
			"flush.messages="+f.topic.word("flush.messages", "unset"))
	}
}

// retries finds the ways in which a producer repeats or reorders its own writes.
func (f *finder) retries(p scope) {
	d := p.defaults()
	if threads := p.number("threads", 1); threads > 1 {
		f.open(anomaly.WriteReorder, "delay", "threads race to send records that are already numbered",
			fmt.Sprint("threads=", threads))
	}
	retries := p.number("retries", d.Retries)
	requests := p.number(inFlight, d.InFlight)
	byDefault := d.Idempotent && p.acks() == "all" && requests <= 5
	idempotent := p.word("enable.idempotence", strconv.FormatBool(byDefault)) == "true"
	if idempotent || retries == 0 || p.acks() == "0" {
		return
	}
	// Exactly-once asks for one effect, and so excuses a copy that every reader drops.
	claim := f.header.Claim
	excusable := claim.Delivery == history.ExactlyOnce &&
		!slices.Contains(claim.Forbid, anomaly.DuplicateWrite.String())
	keepsCopies := func(g scope) bool { return readsProducers(g) && !deduplicates(g) }
	if !excusable || len(f.groups) == 0 || slices.ContainsFunc(f.groups, keepsCopies) {
		f.open(anomaly.DuplicateWrite, "drop-ack", "a batch whose answer was lost is written again",
			"enable.idempotence=false", fmt.Sprint("retries=", retries))
	}
	if requests > 1 {
		f.open(anomaly.WriteReorder, "inject-error", "a batch that is retried lands behind a later one",
			"enable.idempotence=false", fmt.Sprint(inFlight, "=", requests))
	} else if manifest, listed := clientOf(p).Listed(); listed && manifest.Producer.ReordersRetries {
		f.open(anomaly.WriteReorder, "inject-error", "this library lets a later batch pass one that is retried, "+
			"even with one request in flight", "enable.idempotence=false")
	}
}

// placement finds the ways in which records that are in an order get into different partitions.
func (f *finder) placement(p scope) {
	partitions := f.topic.number("partitions", 0)
	grows := f.plans(history.AddsPartitions, "")
	if grows && p.word("on-add-partitions", "") == "continue" {
		f.split("add-partitions", "a key moves to a new partition while its older records wait in the old one",
			"on-add-partitions=continue")
	}
	if partitions <= 1 && !grows {
		return
	}
	if partitions > 1 {
		f.open(anomaly.TotalReorder, lag, "Kafka keeps no order across partitions",
			fmt.Sprint("partitions=", partitions))
	}
	partitioner := p.word("partitioner", p.defaults().Partitioner)
	next := p.word("handover.partitioner", partitioner)
	switch {
	case slices.Contains([]string{"round-robin", "sticky", "by-type"}, partitioner):
		f.split(lag, "the partitioner spreads one key over several partitions", "partitioner="+partitioner)
	case p.word("record-key", "") == "none" && partitioner != "by-entity":
		f.split(lag, "records without a Kafka key are spread over the partitions", "record-key=none")
	case next != partitioner:
		f.split(lag, "the two partitioners put one key in different partitions",
			"partitioner="+partitioner, "handover.partitioner="+next)
	}
}

// hashes finds producers that write the same keys with different partitioners.
func (f *finder) hashes() {
	var settings []string
	for _, p := range f.producers {
		if name := p.partitioner(); name != "" && !slices.Contains(settings, "partitioner="+name) {
			settings = append(settings, "partitioner="+name)
		}
	}
	if len(settings) > 1 && (f.topic.number("partitions", 0) > 1 || f.plans(history.AddsPartitions, "")) {
		f.split(lag, "producers with different partitioners put one key in different partitions", settings...)
	}
}

// split adds the risks of a key that gets into several partitions.
func (f *finder) split(fault, why string, settings ...string) {
	f.open(anomaly.KeySplit, fault, why, settings...)
	f.open(anomaly.KeyReorder, fault, why, settings...)
}
