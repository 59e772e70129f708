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

// Producers is all producers of a workload.
type Producers struct {
	env     *environment.Environment
	slots   []*slot
	running sync.WaitGroup
	// active counts the slots whose goroutine runs.
	active   atomic.Int32
	stopping atomic.Bool
	pauses   atomic.Int32
	// poison, while it is set, takes the next record that is made.
	poison atomic.Pointer[chan record.Record]
	// latest holds each entity's latest Write, packed.
	latest []atomic.Uint64
	// turns is nil unless there are several entries.
	turns *turns
	// partitions is the count that every producer must know after a drain, or zero.
	partitions atomic.Int32
}

// slot is the place of one producer. It outlives the producer's crashes.
type slot struct {
	// index counts the slots of all entries.
	index   int
	spec    *spec.Producers
	source  *source
	current atomic.Pointer[producer]
	// downUntil is when a crashed producer is replaced.
	downUntil atomic.Pointer[time.Time]
	// idle says that the slot has seen a pause, and that all its sends have ended.
	idle atomic.Bool
	// answered says that one of its sends has ended.
	answered atomic.Bool
}

// Start starts sending. The producers end abruptly with ctx.
func Start(ctx context.Context, env *environment.Environment, entries spec.ProducerList) *Producers {
	all := &Producers{env: env, latest: make([]atomic.Uint64, entries.Shared().Keys)}
	if len(entries) > 1 {
		all.turns = newTurns()
	}
	var shares []float64
	for _, entry := range entries {
		for range entry.Count {
			index := len(all.slots)
			source := newSource(entry, env.Seed, index, shares)
			shares = source.shares
			all.slots = append(all.slots, &slot{index: index, spec: &entry, source: source})
		}
	}
	all.active.Store(int32(len(all.slots)))
	for _, s := range all.slots {
		all.running.Go(func() {
			defer all.active.Add(-1)
			all.supervise(ctx, s)
		})
	}
	return all
}

// Label names the first producer of a slot.
func Label(slot int) string { return fmt.Sprintf("producer %d", slot+1) }

// supervise keeps a producer in the slot until the load stops.
func (all *Producers) supervise(ctx context.Context, s *slot) {
	for nth := 1; ctx.Err() == nil; nth++ {
		p, err := all.newProducer(ctx, s, nth)
		if err != nil {
			if ctx.Err() == nil {
				all.env.Fail(fmt.Errorf("start a producer: %w", err))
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
	return !slices.ContainsFunc(all.slots, func(s *slot) bool { return !s.answered.Load() })
}

// Ended says whether all producers have ended.
func (all *Producers) Ended() bool { return all.active.Load() == 0 }

// Wait waits until all producers have ended.
func (all *Producers) Wait() { all.running.Wait() }

// Pause has the producers invoke no more sends until resume is called. idle says whether all their sends have ended.
func (all *Producers) Pause() (idle func() bool, resume func()) {
	all.pauses.Add(1)
	idle = func() bool { return !slices.ContainsFunc(all.slots, func(s *slot) bool { return !s.idle.Load() }) }
	resume = func() { all.pauses.Add(-1) }
	return idle, resume
}

// KnowPartitions says whether every producer knows of that many partitions, which the brokers must list by now. A
// built-in client that does not asks for new metadata. A driver cannot be asked what its library knows, so it is
// replaced by one that starts with none, and Answered is false until that has seen a send end. Call it in a pause.
func (all *Producers) KnowPartitions(count int) bool {
	all.partitions.Store(int32(count))
	known := true
	for _, s := range all.slots {
		switch p := s.current.Load(); {
		case s.spec.Client.Driven():
			s.answered.Store(false)
			known = known && (p != nil && !p.predatesPartitions() || all.stopping.Load())
		case p != nil && p.hasSent.Load():
			builtIn := p.client.(*kgo.Client)
			if leader, _, _ := builtIn.PartitionLeader(all.env.Topic, int32(count-1)); leader < 0 {
				builtIn.ForceMetadataRefresh()
				known = false
			}
		}
	}
	return known
}

// FirstTransactionalID returns that of the first slot that has one. There must be such a slot.
func (all *Producers) FirstTransactionalID() string {
	return all.transactionalID(slices.IndexFunc(all.slots, func(s *slot) bool { return s.spec.Transactions != nil }))
}

func (all *Producers) transactionalID(slot int) string {
	return fmt.Sprintf("%s-producer-%d", all.env.Topic, slot+1)
}

// Crash waits until a producer has sends under way, kills it, and has it replaced after down.
func (all *Producers) Crash(ctx context.Context, down time.Duration, rng *rand.Rand) (landed bool, measured string) {
	s := all.slots[rng.IntN(len(all.slots))]
	deadline := time.Now().Add(environment.FaultTimeout)
	for time.Now().Before(deadline) && wait.For(ctx, time.Millisecond) {
		p := s.current.Load()
		if p == nil || !p.alive() {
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

// Poison makes the next record one that no consumer can decode, and returns it.
func (all *Producers) Poison(ctx context.Context) (record.Record, bool) {
	made := make(chan record.Record, 1)
	if !wait.Until(ctx, environment.FaultTimeout, func() bool { return all.poison.CompareAndSwap(nil, &made) }) {
		return record.Record{}, false
	}
	wait.Until(ctx, environment.FaultTimeout, func() bool { return len(made) > 0 })
	if all.poison.CompareAndSwap(&made, nil) { // no producer took it
		return record.Record{}, false
	}
	return <-made, true
}
