package workloads

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// Finish follows StopProducers and the cluster's recovery. It waits for the sends under way, drains the readers, stops
// all clients and makes the final read. Its error says what did not happen; what did is in the history.
func (l *Load) Finish(ctx context.Context) error {
	f := finisher{
		env:           l.env,
		logs:          l.observer,
		readers:       l.readers(),
		finalTopics:   l.finalTopics,
		producersIdle: l.senders.Ended,
		stopProducers: func() {
			l.stopSampling()
			l.killSenders()
			l.senders.Wait()
		},
	}
	if l.service != nil {
		f.finishEffects = l.service.Finish
		f.verifyEffects = l.service.Verify
	}
	return f.finish(ctx)
}

// finalLogs is what the end of a run needs of the cluster.
type finalLogs interface {
	logs
	Probe(ctx context.Context)
	FinalRead(ctx context.Context, ends environment.Offsets, idleTimeout time.Duration) error
}

// finisher holds the parts of a Load that end it.
type finisher struct {
	env         *environment.Environment
	logs        finalLogs
	readers     []reader
	finalTopics []string

	producersIdle func() bool
	stopProducers func()
	// finishEffects, if set, records the effects that only the end settles.
	finishEffects func(context.Context) error
	// verifyEffects, if set, fails unless all recorded effects still exist.
	verifyEffects func(context.Context) error
}

// finish makes the final read even after a stall, since that can still show what was lost.
func (f finisher) finish(ctx context.Context) error {
	ends, stalled := drain(ctx, f.env, f.logs, f.readers, f.producersIdle)
	if stalled != nil && ctx.Err() == nil {
		f.logs.Probe(ctx)
	}
	f.stopProducers()
	if f.finishEffects != nil {
		stalled = errors.Join(stalled, f.finishEffects(ctx))
	}
	for _, r := range f.readers {
		r.Stop()
		if stalled != nil {
			continue
		}
		if err := r.RecordDrained(ends); err != nil {
			return err
		}
	}
	return errors.Join(stalled, f.finalRead(ctx))
}

func (f finisher) finalRead(ctx context.Context) (err error) {
	var ends environment.Offsets
	stable := wait.Until(ctx, stallTimeout, func() bool {
		ends, err = f.logs.StableEnds(ctx)
		return err == nil
	})
	if !stable {
		return fmt.Errorf("the final read could not begin: %w", err)
	}
	var lostEffects error
	if f.verifyEffects != nil {
		lostEffects = f.verifyEffects(ctx)
	}
	if err := f.logs.FinalRead(ctx, ends.Of(f.finalTopics...), stallTimeout); err != nil {
		return errors.Join(lostEffects, fmt.Errorf("the final read did not end: %w", err))
	}
	return lostEffects
}
