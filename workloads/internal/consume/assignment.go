package consume

import (
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// adopt begins the member's ownership of a partition, with no position yet. The caller holds m.mu.
func (m *member) adopt(tp environment.TopicPartition) *partition {
	if old := m.partitions[tp]; old != nil {
		m.drop(old)
	}
	p := &partition{TopicPartition: tp, topic: m.env.History.Name(tp.Topic), owner: m}
	p.startAt(-1)
	m.partitions[tp] = p
	m.group.setOwner(p)
	return p
}

// findOrAdopt keeps the queue and position of a partition that the member has. The caller holds m.mu.
func (m *member) findOrAdopt(tp environment.TopicPartition) *partition {
	if p := m.partitions[tp]; p != nil {
		return p
	}
	return m.adopt(tp)
}

// drop ends the ownership. The caller holds m.mu.
func (m *member) drop(p *partition) {
	p.dropped = true
	p.discard()
	if p.paused {
		m.client.(pauser).resume(p.TopicPartition)
	}
	if m.partitions[p.TopicPartition] == p {
		delete(m.partitions, p.TopicPartition)
	}
	m.group.clearOwner(p)
}

// handOver gives partitions up gracefully: it finishes the records that its commits cover, and commits.
func (m *member) handOver(partitions []*partition) {
	commit := m.spec.Commit
	if commit == spec.BeforeProcessing || commit == spec.Auto {
		m.awaitInRebalance(func() bool {
			m.process()
			return !slices.ContainsFunc(partitions, func(p *partition) bool { return p.processable > 0 })
		})
	}
	m.stopWork(partitions)
	if commit == spec.AfterProcessing || commit == spec.Auto {
		m.commit(partitions)
	}
	m.revoke(partitions)
}

// release gives partitions up without a commit.
func (m *member) release(partitions []*partition) {
	m.stopWork(partitions)
	m.revoke(partitions)
}

// stopWork has workers take no more records of these partitions, and waits for those that they have.
func (m *member) stopWork(partitions []*partition) {
	m.awaitInRebalance(func() bool {
		for _, p := range partitions {
			p.dropped = true
		}
		return !slices.ContainsFunc(partitions, func(p *partition) bool { return p.inProgress > 0 })
	})
}

// awaitInRebalance asks done, with m.mu held, for up to half the time that a rebalance waits for a member.
func (m *member) awaitInRebalance(done func() bool) {
	wait.Until(m.lifetime, m.spec.Config.RejoinTimeout()/2, func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return done()
	})
}

func (m *member) revoke(partitions []*partition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range partitions {
		m.drop(p)
		if m.alive() {
			m.record(m.event(history.Revoke, p))
		}
	}
}

// owned returns the member's partitions in order.
func (m *member) owned() []*partition {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sorted()
}

// sorted is owned for a caller that holds m.mu.
func (m *member) sorted() []*partition {
	compare := func(a, b *partition) int { return a.Compare(b.TopicPartition) }
	return slices.SortedFunc(maps.Values(m.partitions), compare)
}

// ownedAmong returns those of the listed partitions that the member has.
func (m *member) ownedAmong(byTopic map[string][]int32) []*partition {
	unlisted := func(p *partition) bool { return !slices.Contains(byTopic[p.Topic], p.Partition) }
	return slices.DeleteFunc(m.owned(), unlisted)
}

// holdsRecords says whether one of these partitions has records queued.
func (m *member) holdsRecords(partitions []*partition) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(partitions, func(p *partition) bool { return len(p.queue) > 0 })
}
