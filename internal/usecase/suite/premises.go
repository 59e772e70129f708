package suite

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// checkPremises says what a scenario's expected result rests on that, by their manifests, its clients lack. It
// decides only whether a suite of the catalogue makes the run, and never a verdict.
func checkPremises(s *scenarios.Scenario) error {
	h := s.Workload.Header("")
	for _, scope := range slices.Concat(h.ScopesOf(history.RoleProducer), h.ScopesOf(history.RoleConsumer)) {
		settings := h.Settings[scope]
		client := drivers.Client(settings["client"])
		lacking := producerLacks
		if h.RoleOf(scope) == history.RoleConsumer {
			lacking = consumerLacks
		}
		if why := lacking(s, client.Manifest(), settings); why != "" {
			return fmt.Errorf("%s %s; to see what it does: ordeal run %s --client %s",
				client.Name(), why, s.Name, client)
		}
	}
	return nil
}

func producerLacks(s *scenarios.Scenario, m drivers.Manifest, settings map[string]string) string {
	plainRetries := settings[drivers.Idempotence] == "false" && settings["retries"] != "0" && settings["acks"] != "0"
	retriesReorder := plainRetries && settings["threads"] == "1" && slices.Contains(s.Expect.Anomalies, "write-reorder")
	leadersChange := brings(s, func(t nemesis.Traits) bool { return t.FailsNode || t.Causes == nemesis.OnElection })
	switch {
	case m.Producer.ReordersRetries && plainRetries && rulesOut(s, "write-reorder"):
		return "lets a later batch pass a retry, even with one request in flight"
	case m.Producer.OneBatchPerPartition && retriesReorder:
		return "has one batch of a partition in flight, so none can pass a retry"
	case m.Producer.DropsOnLeaderChange && leadersChange && s.Topic.Partitions > 1 && rulesOut(s, "lost-write"):
		return "can acknowledge records that it has not written, when a leader changes"
	}
	return ""
}

func consumerLacks(s *scenarios.Scenario, m drivers.Manifest, settings map[string]string) string {
	rebalances := brings(s, func(t nemesis.Traits) bool { return t.Causes == nemesis.OnRebalance })
	commitsFirst := settings["commit"] == "before-processing"
	if m.Consumer.CommitsAcrossRebalances && commitsFirst && rebalances && rulesOut(s, "redelivery") {
		return "confirms a commit during a rebalance, and then reads those records again"
	}
	return ""
}

// rulesOut says whether the scenario expects a pass that an anomaly would spoil.
func rulesOut(s *scenarios.Scenario, anomaly string) bool {
	return s.Expect.Verdict == checker.Pass && checker.Forbids(s.Claim, anomaly)
}

func brings(s *scenarios.Scenario, matches func(nemesis.Traits) bool) bool {
	return slices.ContainsFunc(s.Faults, func(f nemesis.Fault) bool { return matches(f.Traits()) })
}
