package workloads

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/ordeal-harness/ordeal/internal/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
)

const (
	// stallAfter is how long nothing may move. It is a little over the checker's 60 s.
	stallAfter = 62 * time.Second
	// resetGrace is how long a consumer that stands beyond the end of a log gets to notice.
	resetGrace = 5 * time.Second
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
	for _, g := range l.groups {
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
	if err := l.observer.ReadAll(ctx, ends, stallAfter); err != nil {
		return errors.Join(stuck, fmt.Errorf("the final read did not end: %w", err))
	}
	return stuck
}

// drain waits until the producers are quiet and every group has reached the end of its logs, which
// it returns. It waits for as long as something moves.
func (l *Load) drain(ctx context.Context, quiet func() bool) (observe.Ends, error) {
	for _, g := range l.groups {
		defer g.Hurry()()
	}
	var (
		ends     observe.Ends
		waiting  error
		furthest = map[*consume.Group]observe.Ends{}
		acked    = l.rig.Acked.Load()
		moved    = time.Now()
	)
	for time.Since(moved) < stallAfter && wait.For(ctx, 10*time.Millisecond) {
		if now := l.rig.Acked.Load(); now > acked {
			acked, moved = now, time.Now()
		}
		for _, g := range l.groups {
			if furthest[g] == nil {
				furthest[g] = observe.Ends{}
			}
			for place, at := range g.Positions() {
				if at > furthest[g][place] {
					furthest[g][place], moved = at, time.Now()
				}
			}
		}
		if !quiet() {
			waiting = errors.New("the producers still have sends under way")
			continue
		}
		// Groups write too, so the ends count only if they are the same after the groups were seen there.
		before := ends
		waiting = l.behind(before, time.Since(moved) > resetGrace)
		var err error
		if ends, err = l.observer.Settled(ctx); err != nil {
			waiting = err
		} else if waiting == nil && maps.Equal(before, ends) {
			return ends, nil
		}
	}
	return nil, fmt.Errorf("nothing moved for %s: %w", stallAfter, errors.Join(waiting, ctx.Err()))
}

// behind says which group has not reached these ends.
func (l *Load) behind(ends observe.Ends, orBeyond bool) error {
	for _, g := range l.groups {
		positions := g.Positions()
		for place, end := range ends {
			at, owned := positions[place]
			switch {
			case !g.Reads(place.Topic):
			case !owned:
				return fmt.Errorf("no member of %s owns partition %d of %s%s", g.Spec.Name, place.Partition, place.Topic, g.Trouble())
			case at < end || at > end && !orBeyond:
				return fmt.Errorf("%s is at %d of %d in partition %d of %s%s", g.Spec.Name, at, end, place.Partition, place.Topic, g.Trouble())
			}
		}
		if !g.Idle() {
			return fmt.Errorf("a member of %s still holds records", g.Spec.Name)
		}
	}
	return nil
}
