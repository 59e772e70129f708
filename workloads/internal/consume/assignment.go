package consume

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// adopt begins the member's hold on a partition. The caller holds m.state.
func (m *member) adopt(place Place) *partition {
	if old := m.parts[place]; old != nil {
		m.drop(old)
	}
	p := &partition{Place: place, topic: m.History.Name(place.Topic), owner: m}
	p.begin(-1)
	m.parts[place] = p
	m.mu.Lock()
	defer m.mu.Unlock()
	m.owners[place] = p
	return p
}

// drop ends it. The caller holds m.state.
func (m *member) drop(p *partition) {
	p.dropped = true
	p.forget()
	if p.paused {
		m.client.ResumeFetchPartitions(p.set())
	}
	if m.parts[p.Place] == p {
		delete(m.parts, p.Place)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owners[p.Place] == p {
		delete(m.owners, p.Place)
	}
}

func (m *member) assigned(_ context.Context, client *kgo.Client, added map[string][]int32) {
	m.state.Lock()
	defer m.state.Unlock()
	if m.life.Err() != nil {
		return
	}
	_, generation := client.GroupMetadata()
	for topic, partitions := range added {
		for _, id := range partitions {
			m.adopt(Place{topic, id})
		}
	}
	var events []history.Event
	for _, p := range m.sorted() {
		e := m.event(history.Assign, p)
		e.Value = int64(max(generation, 0))
		if !slices.Contains(added[p.Topic], p.Partition) {
			// A transaction session swallows some revocations, so what it keeps is not known.
			if e.Type = history.Keep; m.session != nil {
				continue
			}
		}
		events = append(events, e)
	}
	m.History.Record(events...)
}

// position decides where newly assigned partitions are read from.
func (m *member) position(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	for topic, partitions := range offsets {
		for id, offset := range partitions {
			at, err := m.start(ctx, Place{topic, id}, offset.EpochOffset().Offset)
			if err != nil {
				return nil, err
			}
			if at != offset.EpochOffset().Offset {
				partitions[id] = kgo.NewOffset().At(at).WithEpoch(-1)
			}
			m.state.Lock()
			if p := m.parts[Place{topic, id}]; p != nil {
				p.begin(at)
			}
			m.state.Unlock()
		}
	}
	return offsets, nil
}

// start returns the offset to read from, given the committed one, which is negative if there is
// none. It looks up "latest" itself, since the client would not tell what that came to.
func (m *member) start(ctx context.Context, place Place, committed int64) (int64, error) {
	if m.Spec.Commit == spec.InSink {
		next, found, err := m.sink.Offset(place.Topic, place.Partition)
		if found || err != nil {
			return next, err
		}
		committed = -1
	}
	if committed >= 0 || m.Spec.Config.OffsetReset != spec.Latest {
		return max(committed, 0), nil
	}
	return m.resetOffset(ctx, place)
}

func (m *member) revoked(_ context.Context, _ *kgo.Client, taken map[string][]int32) {
	m.release(m.among(taken), m.session == nil)
}

func (m *member) lost(_ context.Context, _ *kgo.Client, taken map[string][]int32) {
	m.release(m.among(taken), false)
}

func (m *member) among(places map[string][]int32) []*partition {
	return slices.DeleteFunc(m.owned(), func(p *partition) bool { return !slices.Contains(places[p.Topic], p.Partition) })
}

// release gives partitions up. In order, it first finishes what its commits cover, and commits.
func (m *member) release(parts []*partition, orderly bool) {
	limit := m.Spec.Config.RejoinTimeout() / 2
	if orderly && (m.Spec.Commit == spec.BeforeProcessing || m.Spec.Commit == spec.Auto) {
		wait.Until(m.life, limit, func() bool {
			m.state.Lock()
			defer m.state.Unlock()
			m.process()
			return !slices.ContainsFunc(parts, func(p *partition) bool { return p.cleared > 0 })
		})
	}
	wait.Until(m.life, limit, func() bool {
		m.state.Lock()
		defer m.state.Unlock()
		for _, p := range parts {
			p.dropped = true // workers take no more of it
		}
		return !slices.ContainsFunc(parts, func(p *partition) bool { return p.busy > 0 })
	})
	if orderly && (m.Spec.Commit == spec.AfterProcessing || m.Spec.Commit == spec.Auto) {
		m.commit(parts)
	}
	m.state.Lock()
	defer m.state.Unlock()
	for _, p := range parts {
		m.drop(p)
		if m.life.Err() == nil {
			m.History.Record(m.event(history.Revoke, p))
		}
	}
}

// assignSelf takes the seat's share of the partitions, and looks for new ones now and then.
func (m *member) assignSelf() {
	if time.Since(m.lastLook) < spec.Millis(m.Spec.Config.MetadataMaxAge) {
		return
	}
	ctx, cancel := context.WithTimeout(m.life, commitTimeout)
	defer cancel()
	admin := kadm.NewClient(m.client)
	topics, err := admin.ListTopics(ctx, m.Spec.Topics(m.Topic)...)
	if err != nil {
		return
	}
	var fresh []Place
	topics.EachPartition(func(p kadm.PartitionDetail) {
		if place := (Place{p.Topic, p.Partition}); int(p.Partition)%m.Spec.Count == m.seat.index && len(m.among(place.set())) == 0 {
			fresh = append(fresh, place)
		}
	})
	var commits kadm.OffsetResponses
	if len(fresh) > 0 && m.Spec.Commit != spec.InSink && m.Spec.Commit != spec.Never {
		if commits, err = admin.FetchOffsets(ctx, m.id); err != nil && !errors.Is(err, kerr.GroupIDNotFound) || commits.Error() != nil {
			return
		}
	}
	for _, place := range fresh {
		committed := int64(-1)
		if found, ok := commits.Lookup(place.Topic, place.Partition); ok {
			committed = found.At
		}
		at, err := m.start(ctx, place, committed)
		if err != nil {
			return
		}
		m.state.Lock()
		p := m.adopt(place)
		p.begin(at)
		m.state.Unlock()
		m.History.Record(m.event(history.Assign, p))
		m.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{place.Topic: {place.Partition: kgo.NewOffset().At(at)}})
	}
	m.lastLook = time.Now()
}
