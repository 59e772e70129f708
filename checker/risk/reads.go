package risk

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
)

func readsProducers(g scope) bool { return g["input"] == "" }

func deduplicates(g scope) bool { return g.word("deduplicate", "") == "true" }

func (g scope) startsAtEnd() bool { return g.word("auto.offset.reset", g.defaults().Reset) == "latest" }

// commits finds the ways in which a group's offsets get ahead of its work, or stay behind it.
func (f *finder) commits(g scope) {
	const crash = "crash-consumer"
	commit := g.word("commit", map[string]string{"true": "auto"}[g.word("enable.auto.commit", "")])
	commit = strings.ReplaceAll(commit, "_", "-")
	setting := "commit=" + commit
	processing := g.word("processing", "inline")
	first := commit == "before-processing" || commit == "auto" && autoCommitOf(g) == drivers.CommitsOnPoll
	switch {
	case first:
		f.open(anomaly.LostDelivery, crash, "an offset is committed before its record is processed", setting)
	case commit != "auto":
	case autoCommitOf(g) == drivers.CommitsPolled:
		f.open(anomaly.LostDelivery, crash, "auto-commit covers a record as soon as it is handed out",
			setting, "client="+g["client"])
	case processing != "inline":
		f.open(anomaly.LostDelivery, crash, "auto-commit covers records that workers still hold",
			setting, "processing="+processing)
	case g["slow-partition.delay"] != "":
		f.open(anomaly.LostDelivery, crash, "auto-commit covers records that still wait",
			setting, "slow-partition.delay="+g["slow-partition.delay"])
	}
	if first && g.number("count", 2) > 1 && (f.plans(history.FreezesConsumer, "") || f.plans(history.Mixes, "")) {
		f.open(anomaly.KeyReorder, "freeze-consumer",
			"a member that wakes processes what it had committed, after its successor", setting)
	}
	if g.startsAtEnd() {
		const latest = "auto.offset.reset=latest"
		switch {
		case f.plans(history.AddsPartitions, ""):
			f.open(anomaly.LostDelivery, "add-partitions",
				"a consumer skips what a new partition got before it was assigned", latest)
		case commit == "never" || g["auto.offset.reset"] != "" && !storesOffsets(g):
			f.open(anomaly.LostDelivery, crash,
				"a consumer that starts with no committed offset skips what is waiting", latest)
		}
	}
	switch {
	case commit == "" || first || commit == "transactional" || deduplicates(g):
	case commit != "in-sink":
		f.open(anomaly.Redelivery, crash, "a record that was processed and not yet committed is processed again",
			setting)
	case g.word("unfenced", "") == "true":
		f.open(anomaly.Redelivery, "freeze-consumer",
			"a former owner of a partition can still write to the sink", "unfenced=true")
	}
}

// storesOffsets says whether a group starts with an offset in each partition. A driver's does if the header is silent.
func storesOffsets(g scope) bool {
	return g["stored-offsets"] == "true" || g["stored-offsets"] == "" && clientOf(g).Driven()
}

// processing finds the ways in which a group reorders or drops what it has polled.
func (f *finder) processing(g scope) {
	const outage = "sink-outage"
	processing := g.word("processing", "")
	switch {
	case g.number("workers", 2) < 2:
	case processing == "pool":
		f.open(anomaly.KeyReorder, outage, "any worker may take any record", "processing=pool")
	case processing == "keyed-pool":
		f.open(anomaly.TotalReorder, outage, "each worker goes at its own pace", "processing=keyed-pool")
	}
	switch g.word("on-failure", "") {
	case "retry-topic":
		f.open(anomaly.KeyReorder, outage, "later records of a key overtake one that waits for its retry",
			"on-failure=retry-topic")
	case "skip":
		f.open(anomaly.LostDelivery, "poison", "a record that fails is dropped", "on-failure=skip")
	}
}

// isolation finds a group that can read what a transaction has not committed.
func (f *finder) isolation(g scope) {
	level := g.word("isolation.level", g.defaults().Isolation)
	fault := "crash-producer"
	written := slices.ContainsFunc(f.producers, func(p scope) bool {
		return p["transactions.records"] != "" || p["transactional.id"] != ""
	})
	if !readsProducers(g) {
		fault = "crash-consumer"
		written = slices.ContainsFunc(f.groups, func(writer scope) bool {
			return writer["output"] == g["input"] && writer.word("commit", "") == "transactional"
		})
	}
	if written && level != "read_committed" {
		f.open(anomaly.AbortedRead, fault, "the consumer gets the records of open and aborted transactions",
			"isolation.level="+level)
	}
}
