package consume

import (
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// longestTurn bounds inline processing between two polls, unless a batch is late.
	longestTurn = 100 * time.Millisecond
	// shortestWork is the least time that is waited in one go. Timers are too coarse for less.
	shortestWork = 5 * time.Millisecond
	retryPause   = 20 * time.Millisecond
	// laneRoom is how many records a member's lanes hold together.
	laneRoom = 16_384
)

// job is a record on its way to a worker.
type job struct {
	*item
	from *partition
}

// process works on the records that are ready, or hands them to workers. The caller holds m.state.
func (m *member) process() {
	if m.lanes != nil {
		m.dispatch()
		return
	}
	for began := time.Now(); m.life.Err() == nil && (time.Since(began) < longestTurn || m.batch.late); {
		more := false
		for _, p := range m.sorted() {
			more = m.processSome(p) || more
		}
		if !more {
			m.endBatch()
			return
		}
	}
}

// processSome takes one step in a partition, and says whether it got anywhere.
func (m *member) processSome(p *partition) bool {
	count, work := m.ready(p, 0), m.work()
	if count == 0 || p.dropped || p.retry.After(time.Now()) {
		return false
	}
	if count = m.fromBatch(count); work > 0 {
		count = min(count, int(shortestWork/work)+1)
	}
	if !wait.For(m.life, time.Duration(count)*work) {
		return false
	}
	m.noteAttempt(p)
	finished := m.apply(p, p.queue[:count])
	for _, it := range p.queue[:finished] {
		it.done = true
	}
	if p.advance(); finished < count {
		p.retry = time.Now().Add(retryPause)
	}
	m.advanceBatch(finished)
	return finished > 0
}

// ready returns the end of the queue's records that may be processed now, looking from first.
func (m *member) ready(p *partition, first int) int {
	now, hurry := time.Now(), m.hurry.Load() > 0
	for first < p.cleared && (hurry || !p.queue[first].ready.After(now)) {
		first++
	}
	return first
}

func (m *member) work() time.Duration {
	if m.hurry.Load() > 0 {
		return 0
	}
	return m.Spec.Work
}

func (m *member) startWorkers() {
	if m.Spec.Processing == spec.Inline {
		return
	}
	lanes := 1
	if m.Spec.Processing == spec.KeyedPool {
		lanes = m.Spec.Workers
	}
	for i := range m.Spec.Workers {
		if i < lanes {
			m.lanes = append(m.lanes, make(chan job, laneRoom/lanes))
		}
		lane := m.lanes[len(m.lanes)-1]
		m.workers.Go(func() {
			for {
				select {
				case j := <-lane:
					m.do(j)
				case <-m.life.Done():
					return
				}
			}
		})
	}
}

func (m *member) dispatch() {
	for _, p := range m.sorted() {
		for end := m.ready(p, p.handed); p.handed < end; p.handed++ {
			it := p.queue[p.handed]
			lane := m.lanes[int(it.Entity)%len(m.lanes)]
			if len(lane) == cap(lane) {
				break
			}
			lane <- job{it, p}
		}
	}
}

// do is a worker's part. It tries a record until it succeeds or the partition is gone.
func (m *member) do(j job) {
	// Records take unequal times, which is what lets one worker overtake another.
	pause := time.Duration(float64(m.work()) * (0.5 + rand.Float64()))
	for done := false; !done && m.claim(j.from); pause = retryPause {
		done = wait.For(m.life, pause) && m.apply(j.from, []*item{j.item}) == 1
		m.state.Lock()
		j.from.busy--
		j.done = done
		j.from.advance()
		m.state.Unlock()
	}
}

func (m *member) claim(p *partition) bool {
	m.state.Lock()
	defer m.state.Unlock()
	if p.dropped || m.life.Err() != nil {
		return false
	}
	m.noteAttempt(p)
	p.busy++
	return true
}
