package checker

import (
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

// Kinds returns the names of all anomalies, in the order in which a Result lists them.
func Kinds() []string {
	names := make([]string, anomaly.Count)
	for k := range anomaly.Count {
		names[k] = k.String()
	}
	return names
}

// Deliveries returns the delivery guarantees that can be claimed.
func Deliveries() []string {
	return []string{history.AtMostOnce, history.AtLeastOnce, history.ExactlyOnce}
}

// Orders returns the order guarantees that can be claimed, weakest first.
func Orders() []string {
	return []string{history.NoOrder, history.PartitionOrder, history.KeyOrder, history.TotalOrder}
}
