package run

import (
	"slices"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// needsRealKafka names what a scenario asks for that the embedded cluster imitates wrongly, or returns "".
func needsRealKafka(s *scenarios.Scenario) string {
	trims := slices.ContainsFunc(s.Faults, func(f nemesis.Fault) bool { return f.Shows(history.TrimsLog) })
	switch {
	case s.Topic.Compacts(s.Cluster) && s.Workload.Producers.Transactional():
		// Its cleaner lets a record of an open transaction replace its key's value.
		return "transactions on a compacted topic need real Kafka"
	case s.Workload.SharesGroups() && (trims || s.Topic.Removes(s.Cluster)):
		// It hands out offsets that are gone, until they and their neighbours reach the delivery limit.
		return "a share group on a log that loses records to retention, compaction or trimming needs real Kafka"
	case s.Workload.LimitsShareGroups():
		// It takes a group's settings, and goes by the brokers'.
		return "a share group's own delivery limit or lock duration needs real Kafka"
	}
	return ""
}
