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
	"github.com/ordeal-harness/ordeal/workloads/internal/service"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// enoughKeys with unprocessed records make it all but certain that one of them moves.
	enoughKeys = 24
	// backlogTimeout bounds the wait for so many.
	backlogTimeout = time.Second
)

// Grow calls add, which adds partitions. If the producers are set to drain, they first pause and the groups catch up,
// and they resume only when all of them know the new partitions.
//
// It returns, and so lets the load end, only when the change has met the workload or a bounded wait for that is over.
// landed says that a new partition has acknowledged a record, and that a key has moved whose previous record was not
// yet processed when the change began.
func (l *Load) Grow(ctx context.Context, add func() error) (landed bool, measured string, err error) {
	var before int32
	counted := wait.Until(ctx, environment.FaultTimeout, func() bool {
		before, err = l.countPartitions(ctx)
		return err == nil
	})
	if !counted {
		return false, "", fmt.Errorf("count the partitions before adding some: %w", err)
	}
	moves := l.watchKeys(before)
	drains := l.spec.Shared().OnAddPartitions == spec.Drain
	if drains {
		wait.Until(ctx, backlogTimeout, func() bool {
			moves = l.watchKeys(before)
			return moves.backlog >= min(enoughKeys, l.spec.Shared().Keys)
		})
		err = l.addDrained(ctx, moves, add)
	} else {
		err = moves.updateDuring(ctx, add)
	}
	if err != nil {
		return false, "", err
	}

	metadataAge := 0
	for _, p := range l.spec {
		metadataAge = max(metadataAge, p.Config.MetadataMaxAge)
	}
	timeout := environment.FaultTimeout + min(spec.Millis(metadataAge), l.env.Duration)
	wait.Until(ctx, timeout, func() bool {
		moves.update()
		resumed := !drains || l.producers.Answered() // A driver's successor takes a while to start.
		return resumed && moves.written && len(moves.moved) > 0 && l.groupsReadFrom(before)
	})
	switch {
	case !moves.written:
		return false, fmt.Sprintf("no new partition acknowledged a record within %s", timeout), nil
	case len(moves.moved) == 0:
		return false, fmt.Sprintf("no key with an unprocessed record moved within %s: "+
			"raise the rate or the consumers' work, or change the number of keys", timeout), nil
	}
	return true, fmt.Sprintf("%d keys moved that had unprocessed records when it began", len(moves.moved)), nil
}

func (l *Load) addDrained(ctx context.Context, moves *keyMoves, add func() error) error {
	idle, resume := l.producers.Pause()
	defer resume()
	if _, err := drain(ctx, l.env, l.observer, l.readers(), idle); err != nil {
		return fmt.Errorf("drain before adding partitions: %w", err)
	}
	moves.update()
	clear(moves.moved) // no key has moved for this change yet
	if err := add(); err != nil {
		return err
	}
	learned := wait.Until(ctx, stallTimeout, func() bool {
		now, _ := l.countPartitions(ctx)
		// A driver's successor may ask any broker first, and would keep an old count until its metadata expires.
		listed := now > moves.partitions && (!l.spec.Driven() || l.observer.BrokersList(ctx, l.env.Topic, int(now)))
		return listed && l.producers.KnowPartitions(int(now))
	})
	if !learned {
		return errors.New("the producers did not learn of the new partitions")
	}
	return nil
}

// countPartitions counts those of the producers' topic.
func (l *Load) countPartitions(ctx context.Context) (int32, error) {
	partitions, err := l.observer.Partitions(ctx, l.env.Topic)
	return int32(len(partitions)), err
}

// groupsReadFrom says whether each group of the producers' topic has got somewhere in a partition from first on. Until
// then the load must go on, since the drain that follows it does away with their lag.
func (l *Load) groupsReadFrom(first int32) bool {
	return !slices.ContainsFunc(l.groups, func(g *consume.Group) bool {
		progress := g.Progress()
		for tp, at := range progress.Positions {
			if tp.Topic == l.env.Topic && tp.Partition >= first && at > 0 {
				return false
			}
		}
		return slices.Contains(progress.Topics, l.env.Topic) && g.Spec.StartAt <= l.env.Elapsed()
	})
}

// keyMoves follows each key's latest acknowledged record, from the moment at which a change begins.
type keyMoves struct {
	latestOf func(entity int) produce.Write
	// partitions is how many there were at that moment.
	partitions int32
	latest     []produce.Write
	// unprocessed says, for each key, that its latest record had not been processed by that moment. backlog counts
	// the keys of which that was true then.
	unprocessed []bool
	backlog     int
	// written says that a new partition has acknowledged a record.
	written bool
	// moved holds the keys that went to another partition after an unprocessed record.
	moved map[int]bool
}

func (l *Load) latestWrite(entity int) produce.Write {
	if gateway := l.gateway(); gateway != nil {
		return gateway.Log.Latest(entity)
	}
	return l.producers.Latest(entity)
}

func (l *Load) watchKeys(partitions int32) *keyMoves {
	m := &keyMoves{
		latestOf:    l.latestWrite,
		partitions:  partitions,
		latest:      make([]produce.Write, l.spec.Shared().Keys),
		unprocessed: make([]bool, l.spec.Shared().Keys),
		moved:       map[int]bool{},
	}
	var processed []*environment.IDSet
	for _, r := range l.readers() {
		if _, writesLog := r.(*service.Gateway); !writesLog {
			processed = append(processed, r.Progress().Processed)
		}
	}
	for key := range m.latest {
		m.latest[key] = m.latestOf(key)
		id := m.latest[key].ID
		lacks := func(ids *environment.IDSet) bool { return !ids.Has(id) }
		if id != 0 && (len(processed) == 0 || slices.ContainsFunc(processed, lacks)) {
			m.unprocessed[key] = true
			m.backlog++
		}
	}
	return m
}

func (m *keyMoves) update() {
	for key, previous := range m.latest {
		now := m.latestOf(key)
		if now == previous {
			continue
		}
		m.written = m.written || now.Partition >= m.partitions
		if m.unprocessed[key] && now.Partition != previous.Partition {
			m.moved[key] = true
		}
		m.latest[key] = now
		m.unprocessed[key] = true
	}
}

// updateDuring keeps updating while add runs, since producers may move before it returns.
func (m *keyMoves) updateDuring(ctx context.Context, add func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	var adding errgroup.Group
	adding.Go(func() error {
		defer cancel()
		return add()
	})
	for wait.For(ctx, 10*time.Millisecond) {
		m.update()
	}
	return adding.Wait()
}
