package workloads

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
)

// Finish follows StopProducers and the cluster's recovery. It waits for the sends under way, drains
// the groups, stops all clients and makes the final read. Its error says what did not come about;
// what did is in the history.
func (l *Load) Finish(ctx context.Context) error {
	ends, stuck := l.drain(ctx, l.producers.Ended)
	if stuck != nil && ctx.Err() == nil {
		l.observer.Probe(ctx, l.env.CreateTopic)
	}
	l.stopSampling()
	l.killProducers()
	l.producers.Wait()
	for _, g := range l.readers {
		if g.Stop(); stuck != nil {
			continue
		}
		if err := g.Conclude(ends); err != nil {
			return err
		}
	}
	var err error
	if !wait.Until(ctx, stallAfter, func() bool {
		ends, err = l.observer.Settled(ctx)
		return err == nil
	}) {
		return errors.Join(stuck, fmt.Errorf("the final read could not begin: %w", err))
	}
	if l.application != nil {
		stuck = errors.Join(stuck, l.application.Verify(ctx))
		maps.DeleteFunc(ends, func(place consume.Place, _ int64) bool { return place.Topic != l.env.Topic })
	}
	if err := l.observer.ReadAll(ctx, ends, stallAfter); err != nil {
		return errors.Join(stuck, fmt.Errorf("the final read did not end: %w", err))
	}
	return stuck
}
