package produce

import (
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// outcomes holds the sends that have ended and are not yet recorded. A client ends a batch's sends one
// by one, and recording them together saves a lock and a reading of the clock for each.
type outcomes struct {
	mu      sync.Mutex
	waiting []*send

	// recording is held while some are recorded, and guards the buffers for that.
	recording sync.Mutex
	taken     []*send
	events    []history.Event
}

// sendEnded has an outcome recorded at once, on another goroutine. Those that come until that runs go with it.
func (p *producer) sendEnded(s *send, err error) {
	if err != nil {
		if !p.alive() {
			return // a crashed process would not see this error
		}
		p.txn.sendFailed.Store(true)
		if errors.Is(err, kerr.UnknownTopicID) {
			p.outdated.Store(true)
		}
	}
	s.err = err
	o := &p.outcomes
	o.mu.Lock()
	o.waiting = append(o.waiting, s)
	first := len(o.waiting) == 1
	o.mu.Unlock()
	if first {
		go p.recordOutcomes()
	}
}

// recordOutcomes returns when every send that has ended so far is in the history.
func (p *producer) recordOutcomes() {
	o := &p.outcomes
	o.recording.Lock()
	defer o.recording.Unlock()
	o.mu.Lock()
	o.taken, o.waiting = o.waiting, o.taken[:0]
	o.mu.Unlock()
	for some := range slices.Chunk(o.taken, burstRecords) {
		p.record(some)
	}
	clear(o.taken)
}

func (p *producer) record(ended []*send) {
	events := slices.Grow(p.outcomes.events[:0], len(ended))[:len(ended)]
	p.outcomes.events = events
	for i, s := range ended {
		p.describe(s, &events[i])
	}
	p.env.History.Record(events...)
	if p.all.turns != nil { // only now, so that the history has the outcome before the next writer's send
		p.all.turns.end(p, ended)
	}
	p.slot.answered.Store(true)
	acked := int64(0)
	for _, s := range ended {
		if s.err == nil {
			acked++
			p.all.noteWrite(s)
			p.release(s)
		}
	}
	p.env.Acked.Add(acked)
}

func (p *producer) describe(s *send, as *history.Event) {
	if s.err != nil {
		*as = p.env.SentEvent(&s.record, s.err)
		return
	}
	*as = history.Event{
		Type: history.Sent, ID: s.id, Outcome: history.OK, Partition: s.record.Partition, Offset: s.record.Offset,
	}
	if p.spec.Config.Acks == spec.AcksNone {
		as.Offset = history.NoOffset // the client has invented it
	} else if p.env.Application != nil {
		p.env.Inputs.Place(s.id, as.Partition, as.Offset)
	}
}
