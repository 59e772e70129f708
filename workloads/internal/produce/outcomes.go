package produce

import (
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// outcomes holds the sends that have ended and are not yet recorded. A client ends a batch's sends one
// by one, and recording them together saves a lock and a reading of the clock for each.
type outcomes struct {
	mu      sync.Mutex
	waiting []outcome

	// recording is held while some are recorded, and guards the buffers for that.
	recording sync.Mutex
	taken     []outcome
	events    []history.Event
}

type outcome struct {
	record *kgo.Record
	err    error
}

// sendEnded has an outcome recorded at once, on another goroutine. Those that come until that runs go with it.
func (p *producer) sendEnded(r *kgo.Record, err error) {
	if err != nil {
		if !p.alive() {
			return // a crashed process would not see this error
		}
		p.txn.sendFailed.Store(true)
	}
	o := &p.outcomes
	o.mu.Lock()
	o.waiting = append(o.waiting, outcome{r, err})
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

func (p *producer) record(ended []outcome) {
	events := p.outcomes.events[:0]
	for _, o := range ended {
		events = append(events, p.env.SentEvent(o.record, o.err))
		if p.spec.Config.Acks == spec.AcksNone {
			events[len(events)-1].Offset = history.NoOffset // the client has invented it
		}
	}
	p.outcomes.events = events
	p.env.History.Record(events...)
	p.slot.answered.Store(true)
	acked := int64(0)
	for i, o := range ended {
		if o.err == nil {
			acked++
			p.all.noteWrite(o.record, events[i].ID)
		}
	}
	p.env.Acked.Add(acked)
}
