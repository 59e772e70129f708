package suite

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// checkPremises says why a scenario's clients, by their manifests, cannot show the anomaly that it expects. A scenario
// that expects a pass always runs, since a library that fails it has a bug.
func checkPremises(s *scenarios.Scenario) error {
	h := s.Workload.Header("")
	for _, scope := range h.ScopesOf(history.RoleProducer) {
		settings := h.Settings[scope]
		client := drivers.Client(settings["client"])
		byRetries := settings["threads"] == "1" && slices.Contains(s.Expect.Anomalies, "write-reorder")
		if byRetries && client.Manifest().Producer.OneBatchPerPartition {
			return fmt.Errorf("%s has one batch of a partition in flight, so none can pass a retry", client.Name())
		}
	}
	return nil
}
