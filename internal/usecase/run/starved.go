package run

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// pulse is how often Ordeal looks whether it gets the CPU, and leastStarved the shortest delay that it records.
	pulse        = 20 * time.Millisecond
	leastStarved = 100 * time.Millisecond
)

// recordStarvation notes each time for which Ordeal did not get to run, since its sends then seem to wait for Kafka.
func (r *recording) recordStarvation(ctx context.Context) {
	for due := r.history.Now() + pulse; wait.For(ctx, pulse); due = r.history.Now() + pulse {
		if r.history.Now()-due >= leastStarved {
			r.history.Record(history.Event{Type: history.Starved, Began: due})
		}
	}
}
