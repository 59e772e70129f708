package consume

import (
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// longestAutoCommit is the longest period that any of the libraries has by default.
const longestAutoCommit = 5 * time.Second

func (m *member) startGuest() (err error) {
	properties := m.Spec.Properties()
	if properties["group.id"] = m.id; m.Spec.Membership == spec.Static {
		properties["group.instance.id"] = m.TransactionalID(m.seat.index)
	}
	m.guest, err = driverproc.Start(m.Environment, m.life, m.Spec.Client, m.label, "consumer "+m.Spec.InputTopic(m.Topic), properties)
	return err
}

// runGuest is the poll loop of a member whose library is in a child process. The library polls only
// when it is told to, so it sees processing take as long as it does.
func (m *member) runGuest() {
	for m.life.Err() == nil && !m.seat.leaving.Load() {
		rest := time.Now().Add(busyPoll)
		if !m.sated() {
			polled, err := m.ask("poll")
			if rest = time.Now().Add(shortestTurn); err != nil {
				m.trouble.Store(&err)
			} else if polled == 0 || polled >= m.Spec.Config.MaxPollRecords || m.Spec.Commit == spec.Auto {
				rest = time.Time{}
			}
		}
		m.turn()
		wait.For(m.life, time.Until(rest))
	}
	if m.life.Err() == nil {
		_, _ = m.ask("close") // one that cannot say goodbye is gone all the same
	}
	m.guest.Close()
}

// sated says whether the application would still be busy with its last poll.
func (m *member) sated() bool {
	m.state.Lock()
	defer m.state.Unlock()
	held := m.cleared()
	return held >= m.Spec.Config.MaxPollRecords || held > 0 && m.lanes == nil
}

// ask gives the driver a command, and acts on all that it says up to its answer.
func (m *member) ask(command string) (polled int, err error) {
	m.guest.Tell(command)
	var batch []kgo.FetchPartition
	topic := m.Spec.InputTopic(m.Topic)
	for {
		line, alive := m.guest.Hear(driverproc.Record, driverproc.Assigned, driverproc.Revoked, driverproc.Reset, driverproc.OK, driverproc.Error)
		if !alive {
			return 0, m.life.Err()
		}
		if line.Word == driverproc.Record {
			at := slices.IndexFunc(batch, func(p kgo.FetchPartition) bool { return p.Partition == line.Partition })
			if at < 0 {
				at, batch = len(batch), append(batch, kgo.FetchPartition{Partition: line.Partition})
			}
			batch[at].Records = append(batch[at].Records, &kgo.Record{Topic: topic, Partition: line.Partition, Offset: line.Offset, Key: line.Key, Value: line.Value})
			continue
		}
		polled, batch = polled+m.take(kgo.Fetches{{Topics: []kgo.FetchTopic{{Topic: topic, Partitions: batch}}}}), nil
		switch line.Word {
		case driverproc.Assigned:
			m.assignGuest(topic, line.Partitions)
		case driverproc.Revoked:
			m.release(m.among(map[string][]int32{topic: line.Partitions}), false)
		case driverproc.Reset:
			m.expectJump(m.among(map[string][]int32{topic: line.Partitions}))
		default:
			return polled, line.Err()
		}
	}
}

// assignGuest keeps the queue of a partition that the member has: those records were handed out.
func (m *member) assignGuest(topic string, partitions []int32) {
	m.state.Lock()
	defer m.state.Unlock()
	m.placed.Store(true)
	for _, id := range partitions {
		p := m.parts[Place{topic, id}]
		if p == nil {
			p = m.adopt(Place{topic, id})
		}
		m.History.Record(m.event(history.Assign, p))
	}
}

// follow learns a guest's position, which shows only in its records. The caller holds m.state.
func (m *member) follow(p *partition, offset int64) {
	if p.polled.Offset < 0 {
		p.begin(offset)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.owners[p.Place] = p
}

func (m *member) commitAsGuest(commits []pending) error {
	command := "commit"
	for _, c := range commits {
		command += fmt.Sprintf(" %d %d", c.Partition, c.at.Offset)
	}
	_, err := m.ask(command)
	return err
}

// ambushGuest is the moment of a crash under a library's own auto-commit. Whether that loses or
// repeats records is the library's affair, so crashes take turns to try each: one in a batch so
// slow that a commit falls due, and one just after a batch.
func (m *member) ambushGuest(a *ambush, now moment, unprocessed, uncommitted int64) (how string, delay time.Duration) {
	switch {
	case !a.slow && now == afterEffects && uncommitted > 0:
		return "records processed, before its next poll", 0
	case a.slow && now == beforeEffects && unprocessed > 0:
		if delay = spec.Millis(m.Spec.Config.AutoCommitInterval); m.Spec.Defaults == spec.Library {
			delay = longestAutoCommit
		}
		delay = min(delay+time.Second/2, m.Spec.Config.RejoinTimeout())
		return fmt.Sprintf("%d records polled %s before and not processed", unprocessed, delay), delay
	}
	return "", 0
}
