package consume

import (
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// longestTurn bounds inline processing between two polls, unless a batch is late.
	longestTurn = 100 * time.Millisecond
	// shortestWork is the least time that is waited in one go. Timers are too coarse for less.
	shortestWork = 5 * time.Millisecond
	retryPause   = 20 * time.Millisecond
)

// process works on the records that are ready, or hands them to workers. The caller holds m.mu, as for all in this
// file.
func (m *member) process() {
	if m.hasWorkers() {
		m.dispatch()
		return
	}
	began := time.Now()
	for m.alive() && (time.Since(began) < longestTurn || m.batch.late) {
		advanced := false
		for _, p := range m.sorted() {
			advanced = m.processSome(p) || advanced
		}
		if !advanced {
			m.endBatch()
			return
		}
	}
}

// processSome takes one step in a partition, and says whether it finished any record.
func (m *member) processSome(p *partition) bool {
	count := m.readyUpTo(p, 0)
	if count == 0 || p.dropped || p.retryAt.After(time.Now()) {
		return false
	}
	count = m.takeFromBatch(count)
	work := m.workPerRecord()
	if work > 0 {
		count = min(count, int(shortestWork/work)+1)
	}
	if !wait.For(m.lifetime, time.Duration(count)*work) {
		return false
	}
	m.noteAttempt(p)
	finished := m.apply(p, p.queue[:count])
	for _, it := range p.queue[:finished] {
		it.done = true
	}
	p.advance()
	if finished < count {
		p.retryAt = time.Now().Add(retryPause)
	}
	m.advanceBatch(finished)
	return finished > 0
}

// readyUpTo returns the end of the queue's records that may be processed now, looking from first.
func (m *member) readyUpTo(p *partition, first int) int {
	now := time.Now()
	draining := m.env.Draining()
	end := first
	for end < p.processable && (draining || !p.queue[end].readyAt.After(now)) {
		end++
	}
	return end
}

func (m *member) workPerRecord() time.Duration {
	if m.env.Draining() {
		return 0
	}
	return m.spec.Work
}
