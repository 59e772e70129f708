package consume

import (
	"cmp"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// enqueue records one poll and queues its records. It returns how many there were.
func (m *member) enqueue(fetches kgo.Fetches) int {
	count := fetches.NumRecords()
	if count == 0 || !m.alive() {
		return 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	events := make([]history.Event, 0, count)
	op := m.env.Ops.Add(1)
	now := time.Now()
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if len(fetched.Records) == 0 {
			return
		}
		// If a client hands out a partition that it was not assigned, that is processed and judged like any other.
		p := m.findOrAdopt(environment.TopicPartition{Topic: fetched.Topic, Partition: fetched.Partition})
		readyAt := now.Add(m.delayOf(p))
		for _, r := range fetched.Records {
			if p.resetting && r.Offset != p.polled.Offset {
				p.resetting = false
				events = append(events, m.seekEvent(p, r.Offset))
			}
			it := newItem(r, p.topic)
			it.readyAt = readyAt
			p.push(it)
			if !r.Attrs.IsControl() {
				events = append(events, m.group.pollEvent(m.name, op, p.topic, r))
			}
		}
		m.group.backlog.Add(int64(len(fetched.Records)))
	})
	m.record(events...)
	return count
}

func (g *Group) pollEvent(client history.Name, op uint64, topic history.Name, r *kgo.Record) history.Event {
	e := g.env.ReadEvent(history.Poll, topic, r)
	e.Client = client
	e.Group = g.name
	e.Op = op
	e.Key = g.pollKey
	return e
}

// delayOf is how long a partition's records wait between being polled and being processed.
func (m *member) delayOf(p *partition) time.Duration {
	if slow := m.spec.SlowPartition; slow != nil && int32(slow.Partition) == p.Partition {
		return slow.Delay
	}
	return 0
}

// throttle pauses the partitions that hold a full poll or wait for a retry, and resumes the others. The caller holds
// m.mu.
func (m *member) throttle() {
	fetches, canPause := m.client.(pauser)
	if !canPause {
		return
	}
	for _, p := range m.partitions {
		full := len(p.queue) >= m.spec.Config.MaxPollRecords || p.retryAt.After(time.Now())
		switch {
		case full && !p.paused:
			fetches.pause(p.TopicPartition)
		case !full && p.paused:
			fetches.resume(p.TopicPartition)
		}
		p.paused = full
	}
}

// rewind seeks back in each partition when that is due, once for the whole group.
func (m *member) rewind() {
	r := m.spec.Rewind
	if r == nil || m.env.Elapsed() < cmp.Or(r.At, m.env.Duration/2) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.sorted() {
		if len(p.queue) > 0 || p.finished.Offset <= 0 {
			continue
		}
		if _, done := m.group.rewound.LoadOrStore(p.TopicPartition, true); done {
			continue
		}
		committed := p.committed
		p.startAt(max(p.finished.Offset-int64(r.Records), 0))
		p.committed = committed
		m.seek(p)
	}
}

// seek moves the client to p.polled. The caller holds m.mu.
func (m *member) seek(p *partition) {
	m.record(m.seekEvent(p, p.polled.Offset))
	m.client.(seeker).seek(p.TopicPartition, p.polled)
}
