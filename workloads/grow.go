package workloads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// enoughKeys with unprocessed records make it all but certain that one of them moves.
	enoughKeys = 24
	// backlogTimeout bounds the wait for so many.
	backlogTimeout = time.Second
)

// Grow calls add, which adds partitions. If the producers are set to drain, they first pause and
// the groups catch up, and they resume only when all of them know the new partitions.
//
// It returns, and so lets the load end, only when the change has met the workload or a bounded wait
// for that is over. landed says that a new partition has acknowledged a record, and that a key has
// moved whose previous record was not yet processed when the change began.
func (l *Load) Grow(ctx context.Context, add func() error) (landed bool, measured string, err error) {
	var before int32
	if !wait.Until(ctx, environment.Patience, func() bool {
		before, err = l.partitions(ctx)
		return err == nil
	}) {
		return false, "", fmt.Errorf("count the partitions before adding some: %w", err)
	}
	moves := l.watchMoves(before)
	if l.spec.OnAddPartitions == "drain" {
		wait.Until(ctx, backlogTimeout, func() bool {
			moves = l.watchMoves(before)
			return moves.backlog >= min(enoughKeys, l.spec.Keys)
		})
		err = l.addDrained(ctx, moves, add)
	} else {
		err = moves.during(ctx, add)
	}
	if err != nil {
		return false, "", err
	}
	patience := environment.Patience + min(spec.Millis(l.spec.Config.MetadataMaxAge), l.env.Duration)
	wait.Until(ctx, patience, func() bool {
		moves.look()
		return moves.written && len(moves.moved) > 0 && l.groupsRead(before)
	})
	switch {
	case !moves.written:
		return false, fmt.Sprintf("no new partition acknowledged a record within %s", patience), nil
	case len(moves.moved) == 0:
		return false, fmt.Sprintf("no key with an unprocessed record moved within %s: "+
			"raise the rate or the consumers' work, or change the number of keys", patience), nil
	}
	return true, fmt.Sprintf("%d keys moved that had unprocessed records when it began", len(moves.moved)), nil
}

func (l *Load) addDrained(ctx context.Context, moves *moves, add func() error) error {
	resting, resume := l.producers.Pause()
	defer resume()
	if _, err := l.drain(ctx, resting); err != nil {
		return fmt.Errorf("drain before adding partitions: %w", err)
	}
	moves.look()
	clear(moves.moved) // no key has moved for this change yet
	if err := add(); err != nil {
		return err
	}
	if !wait.Until(ctx, stallAfter, func() bool {
		now, _ := l.partitions(ctx)
		return now > moves.partitions && l.producers.Know(int(now))
	}) {
		return errors.New("the producers did not learn of the new partitions")
	}
	return nil
}

// partitions counts those of the producers' topic.
func (l *Load) partitions(ctx context.Context) (int32, error) {
	places, err := l.observer.Places(ctx)
	return int32(len(slices.DeleteFunc(places, func(p consume.Place) bool { return p.Topic != l.env.Topic }))), err
}

// groupsRead says whether each group of the producers' topic has got somewhere in a partition from
// first on. Until then the load must go on, since the drain that follows it does away with their lag.
func (l *Load) groupsRead(first int32) bool {
	return !slices.ContainsFunc(l.groups, func(g *consume.Group) bool {
		for place, at := range g.Positions() {
			if place.Topic == l.env.Topic && place.Partition >= first && at > 0 {
				return false
			}
		}
		return g.Reads(l.env.Topic)
	})
}

// moves follows each key's latest acknowledged record, from the moment at which a change begins.
type moves struct {
	producers *produce.Producers
	// partitions is how many there were at that moment.
	partitions int32
	latest     []produce.Write
	// unprocessed says, for each key, that its latest record had not been processed by that moment.
	// backlog counts the keys of which that was true then.
	unprocessed []bool
	backlog     int
	// written says that a new partition has acknowledged a record.
	written bool
	// moved holds the keys that went to another partition after an unprocessed record.
	moved map[int]bool
}

func (l *Load) watchMoves(partitions int32) *moves {
	keys := l.spec.Keys
	m := &moves{
		producers: l.producers, partitions: partitions,
		latest: make([]produce.Write, keys), unprocessed: make([]bool, keys), moved: map[int]bool{},
	}
	for key := range keys {
		m.latest[key] = l.producers.Latest(key)
		lacks := func(r reader) bool { return !r.Finished().Has(m.latest[key].ID) }
		if m.latest[key].ID != 0 && (len(l.readers) == 0 || slices.ContainsFunc(l.readers, lacks)) {
			m.unprocessed[key] = true
			m.backlog++
		}
	}
	return m
}

func (m *moves) look() {
	for key, previous := range m.latest {
		now := m.producers.Latest(key)
		if now == previous {
			continue
		}
		m.written = m.written || now.Partition >= m.partitions
		if m.unprocessed[key] && now.Partition != previous.Partition {
			m.moved[key] = true
		}
		m.latest[key], m.unprocessed[key] = now, true
	}
}

// during keeps looking while add runs, since producers may move before it returns.
func (m *moves) during(ctx context.Context, add func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	var adding errgroup.Group
	adding.Go(func() error {
		defer cancel()
		return add()
	})
	for wait.For(ctx, 10*time.Millisecond) {
		m.look()
	}
	return adding.Wait()
}
