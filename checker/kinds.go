package checker

import "github.com/ordeal-harness/ordeal/checker/internal/anomaly"

// Kinds returns the names of all anomalies, in the order in which a Result lists them.
func Kinds() []string {
	names := make([]string, anomaly.Count)
	for k := range anomaly.Count {
		names[k] = k.String()
	}
	return names
}

// Deliveries returns the delivery guarantees that can be claimed.
func Deliveries() []string { return []string{atMostOnce, atLeastOnce, exactlyOnce} }

// Orders returns the order guarantees that can be claimed, weakest first.
func Orders() []string { return []string{noOrder, partitionOrder, keyOrder, totalOrder} }

const (
	atMostOnce  = "at-most-once"
	atLeastOnce = "at-least-once"
	exactlyOnce = "exactly-once"

	noOrder        = "none"
	partitionOrder = "partition"
	keyOrder       = "key"
	totalOrder     = "total"
)
