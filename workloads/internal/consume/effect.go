package consume

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/sink"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// decoded is a record to apply: the one that was polled, or its correction.
type decoded struct {
	*item
	// index is the polled record's place among those of one attempt, and polledOffset is its offset.
	index        int
	polledOffset int64
}

// apply has records of one partition take effect, and returns how many of them, from the first, the member is
// finished with.
func (m *member) apply(p *partition, items []*item) int {
	records, examined := m.decode(items)
	if len(records) == 0 {
		return examined
	}
	var applied int
	if m.spec.Output != "" {
		applied = m.forward(records)
		m.recordProcessed(records[:applied])
	} else {
		applied = m.store(p, records)
	}
	if applied < len(records) {
		return records[applied].index
	}
	return examined
}

// decode examines the items up to the first that has to wait for its correction, and returns those to apply.
func (m *member) decode(items []*item) (records []decoded, examined int) {
	for i, it := range items {
		r := decoded{item: it, index: i, polledOffset: it.offset}
		if it.Poisoned {
			m.group.undecodable.Store(it.ID, true)
			if m.spec.GivesUp() {
				it.failed = true
				continue
			}
			correction, found := m.group.corrections.Load(it.ID)
			if !found {
				return records, i
			}
			r.item = correction.(*item)
		}
		if r.ID != 0 {
			records = append(records, r)
		}
	}
	return records, len(items)
}

// store applies records to the sink, or does what `on-failure` says if the sink is down.
func (m *member) store(p *partition, records []decoded) (finished int) {
	writes := make([]sink.Effect, len(records))
	for i, r := range records {
		writes[i] = sink.Effect{Record: r.Record, Offset: r.polledOffset}
	}
	err := m.group.sink.Apply(p.Topic, p.Partition, writes, func(indexes []int) {
		applied := make([]decoded, len(indexes))
		for i, index := range indexes {
			applied[i] = records[index]
		}
		m.recordProcessed(applied)
	})
	switch {
	case err == nil:
		return len(records)
	case !errors.Is(err, sink.ErrDown):
		m.env.Fail(fmt.Errorf("write to the sink of %s: %w", m.spec.Name, err))
		return 0
	case m.spec.GivesUp():
		for _, r := range records {
			r.failed = true
		}
		return len(records)
	case m.spec.OnFailure == spec.RetryTopic && p.Topic != m.spec.OutputTopic(m.env.Topic):
		return m.forward(records)
	}
	return 0
}

// recordProcessed records effects. It does so for a member that is crashing too, since they took hold.
func (m *member) recordProcessed(records []decoded) {
	events := make([]history.Event, len(records))
	for i, r := range records {
		events[i] = history.Event{
			Type: history.Process, Client: m.name, Group: m.group.name,
			Topic: r.topic, Partition: r.partition, Offset: r.offset, ID: r.ID, Txn: m.txn,
		}
		if r.Origin <= m.env.IDs.Load() { // a damaged record may name any id
			m.group.processed.Add(r.Origin)
		}
	}
	m.record(events...)
	m.env.Processed.Add(int64(len(records)))
}

// forward writes a derived record for each to the group's output or retry topic, and returns how many, from the
// first, were acknowledged.
func (m *member) forward(records []decoded) (acknowledged int) {
	failed := make([]bool, len(records))
	ended := make(chan struct{}, len(records))
	m.produce(records, func(i int, err error) {
		failed[i] = err != nil
		ended <- struct{}{}
	})
	for range records {
		select {
		case <-ended:
		case <-m.lifetime.Done():
			return 0
		}
	}
	firstFailed := slices.Index(failed, true)
	if firstFailed < 0 {
		return len(records)
	}
	if m.transactional() {
		m.sendFailed = true
	}
	return firstFailed
}

// produce invokes the sends, and calls ended with the index and the outcome of each.
func (m *member) produce(records []decoded, ended func(i int, err error)) {
	topic := m.spec.OutputTopic(m.env.Topic)
	derived := make([]*kgo.Record, len(records))
	sends := make([]history.Event, len(records))

	m.sending.Lock()
	defer m.sending.Unlock()
	for i, r := range records {
		m.seq++
		derived[i], sends[i] = m.env.Derive(r.Record, topic, m.name, m.seq)
		sends[i].Txn = m.txn
	}
	m.record(sends...)
	for i, r := range derived {
		m.client.(producer).produce(r, func(r *kgo.Record, err error) {
			m.record(m.env.SentEvent(r, err))
			ended(i, err)
		})
	}
}
