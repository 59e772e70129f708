package consume

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	commitTimeout = 5 * time.Second
	// restartPause keeps a member that cannot use transactions from being replaced in a tight loop.
	restartPause = 200 * time.Millisecond
)

// pending is the commit of one partition.
type pending struct {
	*partition
	at kgo.EpochOffset
	op uint64
}

// invokeCommits records a commit for each partition whose position has changed.
func (m *member) invokeCommits(parts []*partition) (commits []pending) {
	m.state.Lock()
	defer m.state.Unlock()
	for _, p := range parts {
		// Auto-commit runs in the next poll, and only a pool lets that come before processing has ended.
		at := p.finished
		if m.Spec.Commit == spec.BeforeProcessing || m.Spec.Commit == spec.Auto && m.lanes != nil {
			at = p.polled
		}
		if at.Offset == p.committed && p.cleared == len(p.queue) || m.life.Err() != nil {
			continue
		}
		e := m.event(history.Commit, p)
		e.Offset, e.Op, e.Txn = at.Offset, m.Ops.Add(1), m.txn
		m.History.Record(e)
		commits = append(commits, pending{p, at, e.Op})
	}
	return commits
}

// commit stores offsets with the group's coordinator. Every failure is unknown, since an earlier
// try that got no answer may have succeeded.
func (m *member) commit(parts []*partition) {
	m.lastCommit = time.Now()
	commits := m.invokeCommits(parts)
	if len(commits) == 0 {
		return
	}
	answer, err := m.sendCommits(commits)
	m.state.Lock()
	defer m.state.Unlock()
	for _, c := range commits {
		ended := history.Event{Type: history.Committed, Op: c.op, Outcome: history.OK}
		if err := refusalOf(c.Place, answer, err); err != nil {
			ended.Outcome, ended.Text = history.Unknown, m.History.Name(err.Error())
		} else {
			c.committed, c.cleared = c.at.Offset, len(c.queue)
		}
		m.History.Record(ended)
	}
	m.checkpoint(afterCommit)
}

func (m *member) sendCommits(commits []pending) (answer *kmsg.OffsetCommitResponse, err error) {
	if m.guest != nil {
		return nil, m.commitAsGuest(commits)
	}
	ctx, cancel := context.WithTimeout(m.life, commitTimeout)
	defer cancel()
	offsets := map[string]map[int32]kgo.EpochOffset{}
	for _, c := range commits {
		if offsets[c.Topic] == nil {
			offsets[c.Topic] = map[int32]kgo.EpochOffset{}
		}
		offsets[c.Topic][c.Partition] = c.at
	}
	if m.Spec.Membership == spec.Manual {
		return m.commitAlone(ctx, offsets)
	}
	m.client.CommitOffsetsSync(ctx, offsets, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, got *kmsg.OffsetCommitResponse, failure error) {
		answer, err = got, failure
	})
	return answer, err
}

// commitAlone commits for a consumer that is no member of its group.
func (m *member) commitAlone(ctx context.Context, offsets map[string]map[int32]kgo.EpochOffset) (*kmsg.OffsetCommitResponse, error) {
	var list kadm.Offsets
	for topic, partitions := range offsets {
		for id, at := range partitions {
			list.AddOffset(topic, id, at.Offset, at.Epoch)
		}
	}
	return nil, kadm.NewClient(m.client).CommitAllOffsets(ctx, m.id, list)
}

// refusalOf returns why a partition's commit was not confirmed. No answer and no error confirms all.
func refusalOf(place Place, answer *kmsg.OffsetCommitResponse, err error) error {
	if err != nil || answer == nil {
		return err
	}
	for _, t := range answer.Topics {
		for _, p := range t.Partitions {
			if t.Topic == place.Topic && p.Partition == place.Partition {
				return kerr.ErrorForCode(p.ErrorCode)
			}
		}
	}
	return errors.New("the answer leaves the partition out")
}

// transact processes all that was polled in one transaction, with the offsets. The session aborts
// it if the group rebalances meanwhile, so rebalances need not wait, and would deadlock if they did.
func (m *member) transact(polled int) {
	parts := m.owned()
	m.client.AllowRebalance()
	if polled == 0 {
		return
	}
	if err := m.session.Begin(); err != nil {
		m.crash(restartPause, "it could not begin a transaction: "+err.Error())
		return
	}
	m.txn, m.spoilt = m.Txns.Add(1), false
	for unfinished := true; unfinished && m.life.Err() == nil; {
		m.state.Lock()
		m.checkpoint(beforeEffects)
		m.process()
		m.checkpoint(afterEffects)
		m.state.Unlock()
		if unfinished = !m.spoilt && slices.ContainsFunc(parts, m.holds); unfinished {
			wait.For(m.life, busyPoll)
		}
	}
	if m.life.Err() == nil {
		m.endTransaction(parts)
	}
}

func (m *member) endTransaction(parts []*partition) {
	commit := !m.spoilt && rand.IntN(100) >= m.Spec.AbortPercent
	invoked, end := history.Event{Type: history.TxnAbort, Client: m.self, Txn: m.txn}, history.Fail
	var commits []pending
	if commit {
		commits, invoked.Type = m.invokeCommits(parts), history.TxnCommit
	}
	m.History.Record(invoked)
	committed, err := m.session.End(m.life, kgo.TransactionEndTry(commit))
	var text history.Name
	if committed {
		end = history.OK
	} else if err != nil {
		if text = m.History.Name(err.Error()); commit {
			end = history.Unknown
		}
	}
	events := []history.Event{{Type: history.TxnEnd, Client: m.self, Txn: m.txn, Outcome: end, Text: text}}
	m.state.Lock()
	defer m.state.Unlock()
	for _, c := range commits {
		events = append(events, history.Event{Type: history.Committed, Op: c.op, Outcome: end, Text: text})
		if committed {
			c.begin(c.at.Offset)
		}
	}
	for _, p := range m.sorted() {
		if !committed { // the session has gone back to the committed offsets
			p.forget()
			p.begin(p.committed)
			events = append(events, m.seek(p, p.committed))
		}
	}
	m.History.Record(events...)
	if m.txn = 0; err != nil {
		m.crash(restartPause, "it could not end a transaction: "+err.Error())
	}
}
