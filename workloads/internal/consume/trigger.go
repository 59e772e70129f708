package consume

import (
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// moment is a point in the handling of a poll.
type moment int

const (
	beforeEffects moment = iota
	afterEffects
	afterCommit
)

// trigger is a crash or a freeze that waits for its moment. One at a random moment mostly hits nothing.
type trigger struct {
	freeze bool
	// slowBatch chooses between the two moments of autoCommitCrash.
	slowBatch bool
	lasts     time.Duration
	result    chan proof
}

type proof struct {
	landed   bool
	measured string
}

// exposure counts what a crash would hit.
type exposure struct {
	// unprocessed records were polled and not processed.
	unprocessed int64
	// uncommitted offsets were processed and not committed, and overcommitted ones the other way round.
	uncommitted, overcommitted int64
}

// endedFreeze is a freeze whose proof waits for the member to act on a partition that is no longer its own.
type endedFreeze struct {
	*trigger
	lost   []environment.TopicPartition
	lasted time.Duration
}

// checkTrigger fires the group's trigger if this is its moment. The caller holds m.mu, as for all in this file.
func (m *member) checkTrigger(now moment) {
	t := m.group.trigger.Load()
	if t == nil || !m.alive() || m.leaving() {
		return
	}
	if t.freeze {
		ready := m.partitionsWithWork()
		if now == beforeEffects && len(ready) > 0 && m.group.trigger.CompareAndSwap(t, nil) {
			m.freeze(t, ready)
		}
		return
	}
	exposed, delay := m.crashAt(t, now)
	if exposed != "" && m.group.trigger.CompareAndSwap(t, nil) {
		wait.For(m.lifetime, delay)
		m.crash(t.lasts, "")
		t.result <- proof{true, m.label + " died with " + exposed}
	}
}

// crashAt says what a crash after delay would hit, or returns "" if this is not the moment for one.
func (m *member) crashAt(t *trigger, now moment) (exposed string, delay time.Duration) {
	commit := m.spec.Commit
	if library, ok := m.client.(autoCommitter); ok && commit == spec.Auto {
		return m.autoCommitCrash(t, now, library.autoCommitInterval())
	}
	e := m.exposure()
	switch {
	case now == afterCommit && e.overcommitted > 0:
		exposed = fmt.Sprintf("%d offsets committed and not processed", e.overcommitted)
	case commit == spec.InSink: // effect and commit are one, so the middle is between poll and effect
		if e.unprocessed > 0 {
			exposed = fmt.Sprintf("%d records polled and not processed", e.unprocessed)
		}
	case commit == spec.Auto && m.hasWorkers(): // its weak moment is the first case's
	case now == afterEffects && e.uncommitted > 0:
		exposed = fmt.Sprintf("%d offsets processed and not committed", e.uncommitted)
	}
	return exposed, 0
}

// autoCommitCrash is crashAt under a library's own auto-commit. Whether that loses or repeats records depends on the
// library, so crashes take turns to try each: one in a batch so slow that a commit falls due, and one just after a
// batch.
func (m *member) autoCommitCrash(t *trigger, now moment, interval time.Duration) (exposed string, delay time.Duration) {
	e := m.exposure()
	switch {
	case !t.slowBatch && now == afterEffects && e.uncommitted > 0:
		return "records processed, before its next poll", 0
	case t.slowBatch && now == beforeEffects && e.unprocessed > 0:
		delay = min(interval+time.Second/2, m.spec.Config.RejoinTimeout())
		return fmt.Sprintf("%d records polled %s before and not processed", e.unprocessed, delay), delay
	}
	return "", 0
}

func (m *member) exposure() (e exposure) {
	for _, p := range m.partitions {
		e.unprocessed += int64(len(p.queue))
		e.uncommitted += max(p.finished.Offset-p.committed, 0)
		e.overcommitted += max(p.committed-p.finished.Offset, 0)
	}
	return e
}

func (m *member) partitionsWithWork() (ready []environment.TopicPartition) {
	for _, p := range m.sorted() {
		if m.readyUpTo(p, 0) > 0 && !p.dropped {
			ready = append(ready, p.TopicPartition)
		}
	}
	return ready
}

// freeze suspends the member until one of these partitions has another owner, and for t.lasts more.
func (m *member) freeze(t *trigger, held []environment.TopicPartition) {
	thaw := m.lifetime.Freeze()
	defer thaw()
	began := time.Now()
	var lost []environment.TopicPartition
	takenOver := wait.Until(m.lifetime, m.group.takeoverTimeout(), func() bool {
		lost = m.group.ownedByOthers(m, held)
		return len(lost) > 0
	})
	if !takenOver {
		t.result <- proof{false, "nobody took a partition from " + m.label + " while it was frozen"}
		return
	}
	wait.For(m.lifetime, t.lasts)
	m.frozen = true
	m.lastFreeze = &endedFreeze{trigger: t, lost: lost, lasted: time.Since(began).Round(100 * time.Millisecond)}
}

// ownedByOthers returns those of the partitions in which a member other than m has a position.
func (g *Group) ownedByOthers(m *member, partitions []environment.TopicPartition) []environment.TopicPartition {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(partitions), func(tp environment.TopicPartition) bool {
		p := g.owners[tp]
		return p == nil || p.owner == m || p.reached.Load() < 0
	})
}

// noteAttempt completes the proof of a freeze.
func (m *member) noteAttempt(p *partition) {
	if f := m.lastFreeze; f != nil && slices.Contains(f.lost, p.TopicPartition) {
		m.lastFreeze = nil
		f.result <- proof{true, fmt.Sprintf("%s was frozen for %s, lost partition %d, and then tried its effect there",
			m.label, f.lasted, p.Partition)}
	}
}
