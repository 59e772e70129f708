package consume

import (
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/sink"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// step is a record to apply: the one that was polled, or its correction.
type step struct {
	*item
	// index and at are the polled record's place in its batch and its offset.
	index int
	at    int64
}

// apply has records of one partition take effect, and returns how many of them, from the first,
// the member is finished with.
func (m *member) apply(p *partition, items []*item) int {
	steps, decoded := m.decode(items)
	if len(steps) == 0 {
		return decoded
	}
	var applied int
	if m.Spec.Output != "" {
		applied = m.forward(steps)
		m.processed(steps[:applied])
	} else {
		applied = m.store(p, steps)
	}
	if applied < len(steps) {
		return steps[applied].index
	}
	return decoded
}

// decode returns the steps for the items before the first that has to wait for its correction.
func (m *member) decode(items []*item) (steps []step, decoded int) {
	for i, it := range items {
		s := step{it, i, it.offset}
		if it.Poisoned {
			m.undecodable.Store(it.ID, true)
			if m.Spec.OnFailure == spec.Skip {
				continue
			}
			correction, found := m.corrections.Load(it.ID)
			if !found {
				return steps, i
			}
			s.item = correction.(*item)
		}
		if s.ID != 0 {
			steps = append(steps, s)
		}
	}
	return steps, len(items)
}

// store applies steps to the sink, or does what the group does when that fails.
func (m *member) store(p *partition, steps []step) (finished int) {
	effects := make([]sink.Effect, len(steps))
	for i, s := range steps {
		effects[i] = sink.Effect{Record: s.Record, Offset: s.at}
	}
	err := m.sink.Apply(p.Topic, p.Partition, effects, func(applied []int) {
		took := make([]step, len(applied))
		for i, index := range applied {
			took[i] = steps[index]
		}
		m.processed(took)
	})
	switch {
	case err == nil:
	case !errors.Is(err, sink.ErrDown):
		m.Fail(fmt.Errorf("write to the sink of %s: %w", m.Spec.Name, err))
		return 0
	case m.Spec.OnFailure == spec.RetryTopic && p.Topic != m.Spec.OutputTopic(m.Topic):
		return m.forward(steps)
	case m.Spec.OnFailure != spec.Skip:
		return 0
	}
	return len(steps)
}

// processed records effects. It does so for a member that is crashing too: they took hold.
func (m *member) processed(steps []step) {
	events := make([]history.Event, len(steps))
	for i, s := range steps {
		events[i] = history.Event{
			Type: history.Process, Client: m.self, Group: m.name, Topic: s.topic, Partition: s.partition, Offset: s.offset, ID: s.ID, Txn: m.txn,
		}
		if s.Origin <= m.IDs.Load() { // a damaged record may name any
			m.finished.Add(s.Origin)
		}
	}
	m.History.Record(events...)
	m.Processed.Add(int64(len(steps)))
}

// forward writes a record for each step to the group's output or retry topic, and returns how
// many, from the first, were acknowledged.
func (m *member) forward(steps []step) (acknowledged int) {
	records, sends := make([]*kgo.Record, len(steps)), make([]history.Event, len(steps))
	failed := make([]bool, len(steps))
	var open sync.WaitGroup
	open.Add(len(steps))
	m.sending.Lock()
	for i, s := range steps {
		m.seq++
		records[i], sends[i] = m.Derive(s.Record, m.Spec.OutputTopic(m.Topic), m.self, m.seq)
		sends[i].Txn = m.txn
	}
	m.History.Record(sends...)
	for i, r := range records {
		m.client.Produce(m.life, r, func(r *kgo.Record, err error) {
			m.History.Record(m.Ended(r, err, true))
			failed[i] = err != nil
			open.Done()
		})
	}
	m.sending.Unlock()
	ended := make(chan struct{})
	go func() { // it ends when the client is closed, at the latest
		open.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-m.life.Done():
		return 0
	}
	for acknowledged < len(steps) && !failed[acknowledged] {
		acknowledged++
	}
	if m.session != nil && acknowledged < len(steps) {
		m.spoilt = true
	}
	return acknowledged
}
