package workloads

import (
	"context"
	"fmt"

	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
)

// reader is a consumer group, or the user's program.
type reader interface {
	watchable
	stoppable
}

// watchable is a reader as the start and the drain of a run see it.
type watchable interface {
	// Joined says whether it has begun to work.
	Joined() bool
	Progress() environment.Progress
	// CheckIdle returns nil if it will do nothing more below its positions.
	CheckIdle(ctx context.Context) error
	// Diagnose returns the end of a sentence about what may be holding it up, or "".
	Diagnose() string
}

// stoppable is a reader as the end of a run sees it.
type stoppable interface {
	Stop()
	// RecordDrained follows Stop, if the reader had reached these ends. A record below them that it has not
	// processed then counts as lost.
	RecordDrained(ends environment.Offsets) error
}

// shareReader is a share group. Its members have no positions, so the brokers say when it is done.
type shareReader struct {
	*consume.Group
	observer *observe.Observer
}

func (r shareReader) Progress() environment.Progress {
	p := r.Group.Progress()
	return environment.Progress{Label: p.Label, Inferred: true, Processed: p.Processed}
}

func (r shareReader) CheckIdle(ctx context.Context) error {
	if err := r.observer.CheckShareGroupDone(ctx, r.ID(), r.Group.Progress().Topics[0]); err != nil {
		return fmt.Errorf("%s %w%s", r.Progress().Label, err, r.Diagnose())
	}
	return r.Group.CheckIdle(ctx)
}
