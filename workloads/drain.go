package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const (
	// stallTimeout is how long nothing may move. It is a little over the checker's 60 s.
	stallTimeout = 62 * time.Second
	// longestDrain, with the load's duration, ends a drain that moves and never arrives.
	longestDrain = 10 * time.Minute
	// resetGrace is how long a consumer that stands beyond the end of a log gets to notice.
	resetGrace        = 5 * time.Second
	maxSentinelRounds = 20
	drainCheckEvery   = 10 * time.Millisecond
)

// sentinelDelays are the times without movement after which each next round of sentinels is sent. They start over
// when a reader moves.
var sentinelDelays = [...]time.Duration{300 * time.Millisecond, 3 * time.Second, 10 * time.Second}

// logs is what a drain needs of the cluster.
type logs interface {
	StableEnds(ctx context.Context) (environment.Offsets, error)
	SendSentinels(ctx context.Context, partitions []environment.TopicPartition) error
}

// drainer holds the state of one drain.
type drainer struct {
	env     *environment.Environment
	logs    logs
	readers []reader

	// lastMove is when a count below last grew, or sentinels were sent.
	lastMove time.Time
	acked    int64
	furthest []furthest
	// rounds counts the rounds of sentinels, and unanswered those since a reader last moved.
	rounds, unanswered int
}

// furthest is the most that a reader has done. To do a record again is no movement.
type furthest struct {
	processed int64
	positions environment.Offsets
	moved     time.Time
}

// drain waits until the producers are idle and every reader has reached the end of its logs, and returns those ends.
// It waits for as long as something moves.
func drain(
	ctx context.Context, env *environment.Environment, logs logs, readers []reader, producersIdle func() bool,
) (environment.Offsets, error) {
	defer env.BeginDrain()()
	began := time.Now()
	d := drainer{env: env, logs: logs, readers: readers, lastMove: began, acked: env.Acked.Load()}
	for range readers {
		d.furthest = append(d.furthest, furthest{positions: environment.Offsets{}})
	}

	var ends environment.Offsets
	var waitingFor error
	for time.Since(d.lastMove) < stallTimeout && wait.For(ctx, drainCheckEvery) {
		if limit := longestDrain + env.Duration; time.Since(began) > limit {
			cause := errors.Join(waitingFor, errors.New("records kept coming"))
			return nil, fmt.Errorf("the drain did not end in %s: %w", limit, cause)
		}
		d.noteMovement()
		if !producersIdle() {
			waitingFor = errors.New("the producers still have sends under way")
			continue
		}
		// Groups write too, so the ends count only if they are the same after the readers were seen there.
		previous := ends
		waitingFor = d.checkReaders(ctx, previous)
		var err error
		ends, err = logs.StableEnds(ctx)
		if err != nil {
			waitingFor = err
		} else if waitingFor == nil && maps.Equal(previous, ends) {
			return ends, nil
		}
	}
	return nil, fmt.Errorf("nothing moved for %s: %w", stallTimeout, errors.Join(waitingFor, ctx.Err()))
}

func (d *drainer) noteMovement() {
	if acked := d.env.Acked.Load(); acked > d.acked {
		d.acked = acked
		d.lastMove = time.Now()
	}
	for i, r := range d.readers {
		if d.furthest[i].advance(r.Progress(), d.env.Topic) {
			d.lastMove = time.Now()
			d.unanswered = 0
		}
	}
}

// advance counts only positions in the producers' topic, since in any other a repeat has a new offset.
func (f *furthest) advance(p environment.Progress, topic string) (moved bool) {
	if p.Moved.After(f.moved) {
		f.moved = p.Moved
		moved = true
	}
	if processed := p.Processed.Len(); processed > f.processed {
		f.processed = processed
		moved = true
	}
	for tp, at := range p.Positions {
		if tp.Topic == topic && at > f.positions[tp] {
			f.positions[tp] = at
			moved = true
		}
	}
	return moved
}

// checkReaders returns nil if all readers are idle at these ends. Where one may be there without showing it, it sends
// sentinels when those are due.
func (d *drainer) checkReaders(ctx context.Context, ends environment.Offsets) (err error) {
	unknown := map[environment.TopicPartition]bool{}
	for _, r := range d.readers {
		p := r.Progress()
		behind := d.behind(p, ends)
		unproven := p.Unproven
		if p.Inferred {
			unproven = behind
		}
		for _, tp := range unproven {
			unknown[tp] = true
		}
		switch {
		case len(behind) == 0: // each is asked, so that their quiet periods run side by side
			err = cmp.Or(err, r.CheckIdle(ctx))
		case err == nil: // the first reason is enough
			err = fmt.Errorf("%s in %s%s", describePosition(p, behind[0], ends), behind[0].Describe(), r.Diagnose())
		}
	}
	if len(unknown) > 0 && d.sentinelsDue() {
		d.sendSentinels(ctx, slices.SortedFunc(maps.Keys(unknown), environment.TopicPartition.Compare))
	}
	return err
}

// behind lists the partitions in which a reader is not known to be at the end.
func (d *drainer) behind(p environment.Progress, ends environment.Offsets) []environment.TopicPartition {
	// A position beyond the end is left by a truncation. A consumer may reset it, and then has more to do.
	mayBeBeyond := !p.Inferred && time.Since(d.lastMove) > resetGrace
	return slices.DeleteFunc(ends.Of(p.Topics...).Partitions(), func(tp environment.TopicPartition) bool {
		at, known := p.Positions[tp]
		return known && (at == ends[tp] || at > ends[tp] && mayBeBeyond)
	})
}

func describePosition(p environment.Progress, tp environment.TopicPartition, ends environment.Offsets) string {
	if at, known := p.Positions[tp]; known {
		return fmt.Sprintf("%s is at %d of %d", p.Label, at, ends[tp])
	}
	return p.Label + " has no position"
}

func (d *drainer) sentinelsDue() bool {
	return d.rounds < maxSentinelRounds && d.unanswered < len(sentinelDelays) &&
		time.Since(d.lastMove) > sentinelDelays[d.unanswered]
}

func (d *drainer) sendSentinels(ctx context.Context, partitions []environment.TopicPartition) {
	if err := d.logs.SendSentinels(ctx, partitions); err != nil {
		d.env.Fail(err)
	}
	d.rounds++
	d.unanswered++
	d.lastMove = time.Now()
}
