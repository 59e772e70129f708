package consume

import (
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// batch gives a groupLeaver max.poll.interval.ms.
//
// A member that processes inline takes up to max.poll.records of its queued records, and must finish them within the
// interval. If it does not, it leaves its group and finishes them all the same, as Java's consumer does. The
// coordinator then refuses its commit, and it joins again. Waiting is not processing: a member whose partitions are
// paused keeps polling, as does one with a pool.
type batch struct {
	began      time.Time
	unfinished int
	// late says that the interval has passed, and left that the coordinator has been told.
	late, left bool
}

// takeFromBatch returns how many of count records belong to the batch, which it begins if there is none. The caller
// holds m.mu, as for all in this file.
func (m *member) takeFromBatch(count int) int {
	if m.batch.unfinished == 0 {
		m.batch = batch{began: time.Now(), unfinished: min(m.processable(), m.spec.Config.MaxPollRecords)}
	}
	return min(count, m.batch.unfinished)
}

// processable counts the records that the member may process.
func (m *member) processable() (count int) {
	for _, p := range m.partitions {
		count += p.processable
	}
	return count
}

// advanceBatch follows an attempt that finished some records.
func (m *member) advanceBatch(finished int) {
	m.batch.unfinished -= finished
	overdue := time.Since(m.batch.began) - spec.Millis(m.spec.Config.MaxPollInterval)
	_, canLeave := m.client.(groupLeaver)
	if overdue > 0 && canLeave && m.spec.Membership != spec.Manual {
		m.batch.late = true
		if m.spec.Commit == spec.BeforeProcessing { // no other member will get these
			m.batch.unfinished = m.processable()
		}
		// A static member only stops its heartbeats, so its session must end first.
		if m.spec.Membership != spec.Static || overdue > spec.Millis(m.spec.Config.SessionTimeout) {
			m.leaveOnce()
		}
	}
	if m.batch.unfinished == 0 {
		m.endBatch()
	}
}

func (m *member) endBatch() {
	if m.batch.late {
		m.leaveOnce()
	}
	m.batch = batch{}
}

func (m *member) leaveOnce() {
	if !m.batch.left {
		m.batch.left = true
		m.client.(groupLeaver).leaveGroup()
	}
}
