package consume

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// offsetCommit is the commit of one partition.
type offsetCommit struct {
	*partition
	at kgo.EpochOffset
	op uint64
}

// commit stores offsets with the group's coordinator. Every failure is unknown, since an earlier try that got no
// answer may have succeeded.
func (m *member) commit(partitions []*partition) {
	if share, shares := m.client.(*shareClient); shares {
		share.acknowledge()
		return
	}
	m.lastCommit = time.Now()
	commits := m.invokeCommits(partitions)
	if len(commits) == 0 {
		return
	}
	failures := m.client.commit(commits)

	m.mu.Lock()
	defer m.mu.Unlock()
	for i, c := range commits {
		ended := history.Event{Type: history.Committed, Op: c.op, Outcome: history.OK}
		if err := failures[i]; err != nil {
			ended.Outcome = history.Unknown
			ended.Text = m.env.History.Name(err.Error())
		} else {
			c.committed = c.at.Offset
			c.processable = len(c.queue)
		}
		m.record(ended)
	}
	m.checkTrigger(afterCommit)
}

// invokeCommits records a commit for each partition whose position has changed.
func (m *member) invokeCommits(partitions []*partition) (commits []offsetCommit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range partitions {
		// Auto-commit runs in the next poll, and only a pool lets that come before processing has ended.
		at := p.finished
		if m.spec.Commit == spec.BeforeProcessing || m.spec.Commit == spec.Auto && m.hasWorkers() {
			at = p.polled
		}
		unchanged := at.Offset == p.committed && p.processable == len(p.queue)
		if unchanged || !m.alive() {
			continue
		}
		e := m.event(history.Commit, p)
		e.Offset = at.Offset
		e.Op = m.env.Ops.Add(1)
		e.Txn = m.txn
		m.record(e)
		commits = append(commits, offsetCommit{partition: p, at: at, op: e.Op})
	}
	return commits
}

// autoCommitDue says whether the member must now do the client's auto-commit for it.
func (m *member) autoCommitDue() bool {
	if _, commitsItself := m.client.(autoCommitter); commitsItself || m.spec.Commit != spec.Auto {
		return false
	}
	return time.Since(m.lastCommit) >= spec.Millis(m.spec.Config.AutoCommitInterval)
}

// sameForAll is the result of a commit whose partitions share one outcome.
func sameForAll(commits []offsetCommit, err error) []error {
	return slices.Repeat([]error{err}, len(commits))
}
