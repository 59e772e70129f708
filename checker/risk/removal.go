package risk

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

// longOutage is how long a broker's restart or repair can be expected to take.
const longOutage = time.Hour

func millis(ms int) time.Duration {
	return time.Duration(min(ms, math.MaxInt64/int(time.Millisecond))) * time.Millisecond
}

func (f *finder) cleanupPolicy() string {
	return f.topic.word("cleanup.policy", f.broker.word("log.cleanup.policy", "delete"))
}

// Retention returns how long the producers' topic keeps a record, if its age can remove it at all.
func Retention(h history.Header) (_ time.Duration, limited bool) { return newFinder(h).retention() }

func (f *finder) retention() (_ time.Duration, limited bool) {
	minutes := f.broker.number("log.retention.minutes", 60*f.broker.number("log.retention.hours", 7*24))
	ms := f.topic.number("retention.ms", f.broker.number("log.retention.ms", 60_000*minutes))
	return millis(ms), ms >= 0 && strings.Contains(f.cleanupPolicy(), "delete")
}

// RetentionBytes returns how much each partition of that topic keeps, or a negative number if there is no limit.
func RetentionBytes(h history.Header) int {
	f := newFinder(h)
	return f.topic.number("retention.bytes", f.broker.number("log.retention.bytes", -1))
}

// TombstoneRetention returns how long that topic keeps a tombstone.
func TombstoneRetention(h history.Header) time.Duration { return newFinder(h).tombstoneRetention() }

func (f *finder) tombstoneRetention() time.Duration {
	const day = 24 * 60 * 60 * 1000
	return millis(f.topic.number("delete.retention.ms", f.broker.number("log.cleaner.delete.retention.ms", day)))
}

// DeliveryLimit returns how often a record is delivered to the share group whose settings a scope holds.
func DeliveryLimit(h history.Header, scope string) int {
	return newFinder(h).deliveryLimit(merge(h, scope))
}

func (f *finder) deliveryLimit(g scope) int {
	return g.number("share.delivery.count.limit", f.broker.number("group.share.delivery.count.limit", 5))
}

func (f *finder) compacts() bool { return strings.Contains(f.cleanupPolicy(), "compact") }

// removal finds the ways in which Kafka or an operator takes back what was written.
func (f *finder) removal() {
	if f.plans(history.RecreatesTopic, "") {
		f.open(anomaly.LostWrite, "recreate-topic", "a topic that is deleted takes its records with it")
	}
	kept := f.tombstoneRetention()
	deletes := slices.ContainsFunc(f.producers, func(p scope) bool { return p.number("delete-percent", 0) > 0 })
	if f.compacts() && deletes && kept < longOutage && f.topic.number("replicas", 2) > 1 {
		f.open(anomaly.DeletedKeyReturns, "kill", "a replica that is down for longer than a tombstone is kept "+
			"never gets it, and keeps the key", fmt.Sprint("delete.retention.ms=", kept.Milliseconds()))
	}
}

// lag finds the ways in which records or offsets go before a group has used them. Any retention ends some time, so
// it is a risk only under a planned fault that outlasts it.
func (f *finder) lag(g scope) {
	if f.plans(history.DeletesOffsets, "") && g.word("commit", "") != "in-sink" {
		if g.startsAtEnd() {
			f.open(anomaly.LostDelivery, "delete-offsets", "a group that loses its offsets skips what is waiting",
				"auto.offset.reset=latest")
		} else if !deduplicates(g) {
			f.open(anomaly.Redelivery, "delete-offsets", "a group that loses its offsets reads the log again",
				"auto.offset.reset=earliest")
		}
	}
	if !readsProducers(g) {
		return
	}
	if f.plans(history.TrimsLog, "") {
		f.open(anomaly.LostDelivery, "trim-log", "a log is trimmed without regard to what the group has read")
	}
	if f.compacts() && g.word("sink", "") == "ledger" {
		f.open(anomaly.WrongState, "crash-consumer", "a sum needs every record, and a group that lags gets only the "+
			"last of each key", "cleanup.policy="+f.cleanupPolicy(), "sink=ledger")
	}
	fenced := slices.Contains([]string{"in-sink", "transactional"}, g.word("commit", ""))
	if f.compacts() && !fenced && g.number("count", 2) > 1 && f.plans(history.FreezesConsumer, "") {
		f.open(anomaly.KeyReorder, "freeze-consumer", "a member that wakes applies a value that was cleaned away "+
			"before its successor came, over the newer one", "cleanup.policy="+f.cleanupPolicy())
	}
	retention, limited := f.retention()
	if !limited {
		return
	}
	setting := fmt.Sprint("retention.ms=", retention.Milliseconds())
	for _, fault := range f.header.Faults {
		traits := f.header.FaultKinds[fault.Kind].Traits
		switch {
		case fault.LeftOut != "":
		case slices.Contains(traits, history.StopsConsumers) && fault.For >= retention:
			f.open(anomaly.LostDelivery, fault.Kind, "the group is held up for longer than the retention", setting)
		case fault.Skew >= retention:
			f.open(anomaly.LostDelivery, fault.Kind, "a clock jumps further than the retention", setting)
		}
	}
}

// sharing finds what a share group gives up.
func (f *finder) sharing(g scope) {
	const share = "group-type=share"
	if g.word("group-type", "") != "share" {
		return
	}
	const why = "a share group hands one partition's records to several members, and a released one out again later"
	f.open(anomaly.KeyReorder, "crash-consumer", why, share)
	f.open(anomaly.PollRewind, "crash-consumer", why, share)
	if g.word("on-failure", "") == "release" {
		f.open(anomaly.LostDelivery, "sink-outage", "a record that is released too often is archived",
			"on-failure=release", fmt.Sprint("share.delivery.count.limit=", f.deliveryLimit(g)))
	}
}
