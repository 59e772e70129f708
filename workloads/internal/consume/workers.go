package consume

import (
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// workQueueRoom is how many records a member's work queues hold together.
const workQueueRoom = 16_384

// job is a record on its way to a worker.
type job struct {
	*item
	from *partition
}

// startWorkers starts the pool, if there is one. Workers share one queue, but in a keyed pool each has its own.
func (m *member) startWorkers() {
	if m.spec.Processing == spec.Inline {
		return
	}
	queues := 1
	if m.spec.Processing == spec.KeyedPool {
		queues = m.spec.Workers
	}
	// A rebalance may already be under way, and it looks at the queues.
	m.mu.Lock()
	defer m.mu.Unlock()
	for range queues {
		m.workQueues = append(m.workQueues, make(chan job, workQueueRoom/queues))
	}
	for i := range m.spec.Workers {
		queue := m.workQueues[i%queues]
		m.workers.Go(func() { m.work(queue) })
	}
}

// dispatch hands the records that are ready to the workers. The caller holds m.mu.
func (m *member) dispatch() {
	for _, p := range m.sorted() {
		for end := m.readyUpTo(p, p.dispatched); p.dispatched < end; p.dispatched++ {
			it := p.queue[p.dispatched]
			queue := m.workQueues[int(it.Entity)%len(m.workQueues)]
			if len(queue) == cap(queue) {
				break
			}
			queue <- job{it, p}
		}
	}
}

func (m *member) work(queue <-chan job) {
	for {
		select {
		case j := <-queue:
			m.do(j)
		case <-m.lifetime.Done():
			return
		}
	}
}

// do tries a record until it succeeds or the partition is gone.
func (m *member) do(j job) {
	// Records take unequal times, which is what lets one worker overtake another.
	pause := time.Duration(float64(m.workPerRecord()) * (0.5 + rand.Float64()))
	for m.beginAttempt(j) {
		done := wait.For(m.lifetime, pause) && m.apply(j.from, []*item{j.item}) == 1
		m.endAttempt(j, done)
		if done {
			return
		}
		pause = retryPause
	}
}

func (m *member) beginAttempt(j job) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if j.from.dropped || !m.alive() {
		return false
	}
	m.noteAttempt(j.from)
	j.from.inProgress++
	return true
}

func (m *member) endAttempt(j job, done bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	j.from.inProgress--
	j.done = done
	j.from.advance()
}
