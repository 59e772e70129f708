package produce

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Producers is all producers of a workload. Each has a seat, which outlives its crashes.
type Producers struct {
	*environment.Environment
	spec    spec.Producers
	seats   []*seat
	running sync.WaitGroup
	// busy counts the seats whose goroutine runs.
	busy     atomic.Int32
	stopping atomic.Bool
	pauses   atomic.Int32
	// poison, while it is set, takes the next record that is made.
	poison atomic.Pointer[chan record.Record]
	// latest holds each entity's latest Write, packed.
	latest []atomic.Uint64
}

// seat is the place of one producer.
type seat struct {
	index   int
	source  *source
	current atomic.Pointer[producer]
	// downUntil is when a crashed producer is replaced.
	downUntil atomic.Pointer[time.Time]
	// resting says that the seat has seen a pause, and that all its sends have ended.
	resting atomic.Bool
	// answered says that one of its sends has ended.
	answered atomic.Bool
}

// Start starts sending. The producers end abruptly with ctx.
func Start(ctx context.Context, r *environment.Environment, p spec.Producers) *Producers {
	all := &Producers{Environment: r, spec: p, latest: make([]atomic.Uint64, p.Keys)}
	var shares []float64
	for i := range p.Count {
		source := newSource(p, r.Seed, i, shares)
		all.seats, shares = append(all.seats, &seat{index: i, source: source}), source.shares
	}
	all.busy.Store(int32(p.Count))
	for _, s := range all.seats {
		all.running.Go(func() {
			defer all.busy.Add(-1)
			all.fill(ctx, s)
		})
	}
	return all
}

// fill keeps a producer in the seat until the load stops.
func (all *Producers) fill(ctx context.Context, s *seat) {
	for generation := 1; ctx.Err() == nil; generation++ {
		p, err := all.newProducer(ctx, s, generation)
		if err != nil {
			if ctx.Err() == nil {
				all.Fail(fmt.Errorf("start a producer: %w", err))
			}
			return
		}
		s.current.Store(p)
		finished := p.run()
		s.current.Store(nil)
		if until := s.downUntil.Swap(nil); until != nil {
			wait.For(ctx, time.Until(*until))
		}
		if finished {
			return
		}
	}
}

// Stop has the producers invoke no more sends. They end when their sends have.
func (all *Producers) Stop() { all.stopping.Store(true) }

// Answered says whether every producer has seen a send end.
func (all *Producers) Answered() bool {
	return !slices.ContainsFunc(all.seats, func(s *seat) bool { return !s.answered.Load() })
}

// Ended says whether all producers have.
func (all *Producers) Ended() bool { return all.busy.Load() == 0 }

// Wait waits until all producers have ended.
func (all *Producers) Wait() { all.running.Wait() }

// Pause has the producers invoke no more sends until resume is called. resting says whether all
// their sends have ended.
func (all *Producers) Pause() (resting func() bool, resume func()) {
	all.pauses.Add(1)
	return func() bool {
		for _, s := range all.seats {
			if !s.resting.Load() {
				return false
			}
		}
		return true
	}, func() { all.pauses.Add(-1) }
}

// Know asks for new metadata, and says whether every producer knows of that many partitions.
func (all *Producers) Know(partitions int) bool {
	known := true
	for _, s := range all.seats {
		if p := s.current.Load(); p != nil && p.used.Load() {
			builtIn := p.client.(*kgo.Client) // no other may drain
			if leader, _, _ := builtIn.PartitionLeader(all.Topic, int32(partitions-1)); leader < 0 {
				builtIn.ForceMetadataRefresh()
				known = false
			}
		}
	}
	return known
}

// TransactionalID returns the id of one seat.
func (all *Producers) TransactionalID(seat int) string {
	return fmt.Sprintf("%s-producer-%d", all.Topic, seat+1)
}

// Crash waits until a producer has sends under way, kills it, and has it replaced after down.
func (all *Producers) Crash(ctx context.Context, down time.Duration, rng *rand.Rand) (landed bool, measured string) {
	s := all.seats[rng.IntN(len(all.seats))]
	for deadline := time.Now().Add(environment.Patience); time.Now().Before(deadline) && wait.For(ctx, time.Millisecond); {
		p := s.current.Load()
		if p == nil || p.life.Err() != nil {
			continue
		}
		if open := p.client.BufferedProduceRecords(); open > 0 {
			s.downUntil.Store(new(time.Now().Add(down)))
			p.crash("")
			wait.For(ctx, down)
			return true, fmt.Sprintf("%s died with %d sends under way", p.label, open)
		}
	}
	return false, "no producer had a send under way"
}

// Poison makes the next record one that no application can decode, and returns it.
func (all *Producers) Poison(ctx context.Context) (record.Record, bool) {
	made := make(chan record.Record, 1)
	if !wait.Until(ctx, environment.Patience, func() bool { return all.poison.CompareAndSwap(nil, &made) }) {
		return record.Record{}, false
	}
	if !wait.Until(ctx, environment.Patience, func() bool { return len(made) > 0 }) && all.poison.CompareAndSwap(&made, nil) {
		return record.Record{}, false
	}
	return <-made, true
}
