package capacity

import (
	"context"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/memory"
	"github.com/ordeal-harness/ordeal/internal/util/openfiles"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const watchEvery = 20 * time.Millisecond

// Watch returns an error as soon as the process is about to run out of memory or of open files, or
// nil when ctx ends.
func Watch(ctx context.Context) error {
	budget := memory.HalfOfFree()
	refusals := openfiles.Refusals()
	for wait.For(ctx, watchEvery) {
		if outOfFiles() || openfiles.Refusals() > refusals {
			return fmt.Errorf("the run has reached the limit of %d open files: %s", fileLimit(), fewerFiles)
		}
		if err := budget.Check(0); err != nil {
			return fmt.Errorf("the run is out of memory: %w: %s", err, lessMemory)
		}
	}
	return nil
}
