package workloads

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// stallAfter is how long nothing may move. It is a little over the checker's 60 s.
	stallAfter = 62 * time.Second
	// longestDrain, with the load's duration, ends a drain that moves and never arrives.
	longestDrain = 10 * time.Minute
	// resetGrace is how long a consumer that stands beyond the end of a log gets to notice.
	resetGrace = 5 * time.Second
	maxNudges  = 20
)

// nudgePauses are the times without movement after which a blind reader gets its next nudge.
var nudgePauses = []time.Duration{300 * time.Millisecond, 3 * time.Second, 10 * time.Second}

// drain waits until the producers are quiet and every reader has reached the end of its logs, which
// it returns. It waits for as long as something moves, and doing a record again is no movement.
func (l *Load) drain(ctx context.Context, quiet func() bool) (observe.Ends, error) {
	furthest, finished := map[reader]observe.Ends{}, map[reader]int64{}
	for _, r := range l.readers {
		furthest[r] = observe.Ends{}
		defer r.Hurry()()
	}
	var (
		ends               observe.Ends
		waiting            error
		nudges, unanswered int
		acked              = l.environment.Acked.Load()
		began, moved       = time.Now(), time.Now()
	)
	for time.Since(moved) < stallAfter && wait.For(ctx, 10*time.Millisecond) {
		if limit := longestDrain + l.env.Duration; time.Since(began) > limit {
			return nil, fmt.Errorf("the drain did not end in %s: %w", limit, errors.Join(waiting, errors.New("records kept coming")))
		}
		if now := l.environment.Acked.Load(); now > acked {
			acked, moved = now, time.Now()
		}
		for _, r := range l.readers {
			if now := r.Finished().Len(); now > finished[r] {
				finished[r], moved, unanswered = now, time.Now(), 0
			}
			for place, at := range r.Positions() {
				// In any other topic, repeats have new offsets.
				if place.Topic == l.env.Topic && at > furthest[r][place] {
					furthest[r][place], moved, unanswered = at, time.Now(), 0
				}
			}
		}
		if !quiet() {
			waiting = errors.New("the producers still have sends under way")
			continue
		}
		// Groups write too, so the ends count only if they are the same after the groups were seen there.
		before := ends
		var unsure []consume.Place
		unsure, waiting = l.behind(before, time.Since(moved) > resetGrace)
		if len(unsure) > 0 && nudges < maxNudges && unanswered < len(nudgePauses) && time.Since(moved) > nudgePauses[unanswered] {
			l.nudge(ctx, unsure)
			nudges, unanswered, moved = nudges+1, unanswered+1, time.Now()
		}
		var err error
		if ends, err = l.observer.Settled(ctx); err != nil {
			waiting = err
		} else if waiting == nil && maps.Equal(before, ends) {
			return ends, nil
		}
	}
	return nil, fmt.Errorf("nothing moved for %s: %w", stallAfter, errors.Join(waiting, ctx.Err()))
}

func (l *Load) nudge(ctx context.Context, places []consume.Place) {
	acked, err := l.observer.Nudge(ctx, places)
	if err != nil {
		l.env.Fail(err)
	} else if l.application != nil {
		l.application.Nudged(acked)
	}
}

// behind says which reader has not reached these ends, and where a blind one may be there unseen.
func (l *Load) behind(ends observe.Ends, orBeyond bool) (unsure []consume.Place, err error) {
	for _, r := range l.readers {
		positions := r.Positions()
		for place, end := range ends {
			at, owned := positions[place]
			switch output := l.application != nil && place.Topic == spec.ApplicationTopic(l.env.Topic); {
			case !r.Reads(place.Topic), at == end && (owned || output), at > end && orBeyond && !r.Blind():
			case output && at > end: // the log was cut, which the last read of it finds
			default:
				if r.Blind() && !output && !slices.Contains(unsure, place) {
					unsure = append(unsure, place)
				}
				if err = fmt.Errorf("%s is at %d of %d", r.Label(), at, end); !owned {
					err = fmt.Errorf("%s has no position", r.Label())
				}
				err = fmt.Errorf("%w in partition %d of %s%s", err, place.Partition, place.Topic, r.Trouble())
			}
		}
		if err == nil && !r.Idle() {
			err = fmt.Errorf("%s still holds records", r.Label())
		}
	}
	return unsure, err
}
