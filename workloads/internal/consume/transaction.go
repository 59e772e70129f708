package consume

import (
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// restartPause keeps a member that cannot use transactions from being replaced in a tight loop.
const restartPause = 200 * time.Millisecond

// handlePollInTransaction processes all that was polled in one transaction, with the offsets.
func (m *member) handlePollInTransaction(polled int) {
	if polled == 0 {
		return
	}
	partitions := m.owned()
	if err := m.client.(transactor).beginTransaction(); err != nil {
		m.crash(restartPause, "it could not begin a transaction: "+err.Error())
		return
	}
	m.txn = m.env.Txns.Add(1)
	m.sendFailed, m.frozen = false, false
	for m.alive() {
		m.mu.Lock()
		m.processWithFaults()
		m.mu.Unlock()
		if m.sendFailed || !m.holdsRecords(partitions) {
			break
		}
		wait.For(m.lifetime, busyPoll)
	}
	if m.alive() {
		m.endTransaction(partitions)
	}
}

func (m *member) endTransaction(partitions []*partition) {
	tryCommit := !m.sendFailed && rand.IntN(100) >= m.spec.AbortPercent
	invoked := history.Event{Type: history.TxnAbort, Client: m.name, Txn: m.txn}
	var commits []offsetCommit
	if tryCommit {
		invoked.Type = history.TxnCommit
		commits = m.invokeCommits(partitions)
	}
	m.record(invoked)

	committed, err := m.client.(transactor).endTransaction(tryCommit, commits)
	end := history.Event{Type: history.TxnEnd, Client: m.name, Txn: m.txn, Outcome: history.Fail}
	if committed {
		end.Outcome = history.OK
	} else if err != nil {
		end.Text = m.env.History.Name(err.Error())
		if tryCommit {
			end.Outcome = history.Unknown
		}
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	events := []history.Event{end}
	for _, c := range commits {
		events = append(events, history.Event{Type: history.Committed, Op: c.op, Outcome: end.Outcome, Text: end.Text})
		if committed {
			c.startAt(c.at.Offset)
		}
	}
	if !committed { // the client has gone back to the committed offsets
		for _, p := range m.sorted() {
			p.discard()
			p.startAt(p.committed)
			events = append(events, m.seekEvent(p, p.committed))
		}
	}
	m.record(events...)
	m.txn = 0
	switch {
	case err != nil && m.frozen:
		m.crash(restartPause, history.FencedWhileFrozen)
	case err != nil:
		m.crash(restartPause, "it could not end a transaction: "+err.Error())
	}
}
