package consume

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// idlePoll and busyPoll bound a poll without and with records in hand.
	idlePoll = 50 * time.Millisecond
	busyPoll = 3 * time.Millisecond
	// shortestTurn lets records gather, so that a member that keeps up does not commit for each.
	shortestTurn = 20 * time.Millisecond
)

// member is one consumer, from its start until it leaves or crashes.
type member struct {
	*Group
	seat  *seat
	label string
	// One of client and guest is set. placed says that the guest has had an assignment.
	client *kgo.Client
	guest  *driverproc.Driver
	placed atomic.Bool
	// session is set where commits are transactional.
	session *kgo.GroupTransactSession
	life    *environment.Life
	self    history.Name
	// down is how long the seat stays empty after a crash.
	down time.Duration

	// lanes lead to the workers, if there are any.
	lanes   []chan job
	workers sync.WaitGroup
	// sending numbers derived records in the order in which the client gets them.
	sending sync.Mutex
	seq     int64
	// txn is the open transaction, and spoilt says that one of its sends failed.
	txn    uint64
	spoilt bool

	lastCommit, lastLook time.Time

	// state guards parts and all in them. A frozen member holds it.
	state sync.Mutex
	parts map[Place]*partition
	batch batch
	// woken is the ambush that froze the member, until the member has tried an effect since.
	woken *ambush
}

func (g *Group) newMember(s *seat) (m *member, err error) {
	m = &member{Group: g, seat: s, label: g.nextLabel(s), life: environment.NewLife(g.ctx), parts: map[Place]*partition{}, lastCommit: time.Now()}
	m.self = g.History.Name(m.label)
	g.History.Record(history.Event{Type: history.Join, Client: m.self, Group: g.name})
	// Callbacks may come at once, and they use the client.
	m.state.Lock()
	defer m.state.Unlock()
	if g.Blind() {
		err = m.startGuest()
	} else if g.Spec.Commit != spec.Transactional {
		m.client, err = kgo.NewClient(m.options()...)
	} else if m.session, err = kgo.NewGroupTransactSession(m.options()...); err == nil {
		m.client = m.session.Client()
	}
	if err != nil {
		m.life.Kill()
	}
	return m, err
}

func (m *member) run() {
	if m.startWorkers(); m.guest != nil {
		m.runGuest()
	} else {
		m.runBuiltIn()
	}
	m.life.Kill()
	m.workers.Wait()
	m.release(m.owned(), false)
}

func (m *member) runBuiltIn() {
	if m.session != nil {
		_, _, _ = m.client.ProducerID(m.life) // this aborts what a predecessor left open
	}
	for m.life.Err() == nil && !m.seat.leaving.Load() {
		began := time.Now()
		if m.Spec.Membership == spec.Manual {
			m.assignSelf()
		}
		polled := m.poll()
		if m.session != nil {
			m.transact(polled)
		} else {
			m.turn()
			m.client.AllowRebalance()
		}
		if polled > 0 && polled < m.Spec.Config.MaxPollRecords && m.hurry.Load() == 0 {
			wait.For(m.life, shortestTurn-time.Since(began))
		}
	}
	m.client.CloseAllowingRebalance() // unless the life has ended, this commits and says goodbye
}

// poll queues what the client has, and returns how many records that was.
func (m *member) poll() int {
	patience := idlePoll
	if slices.ContainsFunc(m.owned(), m.holds) {
		patience = busyPoll
	}
	ctx, cancel := context.WithTimeout(m.life, patience)
	defer cancel()
	fetches := m.client.PollRecords(ctx, m.Spec.Config.MaxPollRecords)
	if err := fetches.Err(); err != nil && ctx.Err() == nil {
		m.trouble.Store(&err)
	}
	polled := m.take(fetches)
	fetches.EachError(func(topic string, partition int32, err error) {
		if errors.Is(err, kerr.OffsetOutOfRange) {
			m.reset(Place{topic, partition})
		}
	})
	return polled
}

// take records one poll, and queues its records.
func (m *member) take(fetches kgo.Fetches) int {
	if fetches.NumRecords() == 0 || m.life.Err() != nil {
		return 0
	}
	m.state.Lock()
	defer m.state.Unlock()
	polls, op, now := make([]history.Event, 0, fetches.NumRecords()), m.Ops.Add(1), time.Now()
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if len(fetched.Records) == 0 {
			return
		}
		place := Place{fetched.Topic, fetched.Partition}
		p := m.parts[place]
		if p == nil { // a client that hands out what it does not own is processed, and so judged, like any
			p = m.adopt(place)
		}
		if m.guest != nil {
			m.follow(p, fetched.Records[0].Offset)
		}
		ready := now
		if slow := m.Spec.SlowPartition; slow != nil && int32(slow.Partition) == p.Partition {
			ready = now.Add(slow.Delay)
		}
		for _, r := range fetched.Records {
			if p.resetting && r.Offset != p.polled.Offset {
				p.resetting, polls = false, append(polls, m.seek(p, r.Offset))
			}
			it := newItem(r, p.topic)
			it.ready, p.polled, p.queue = ready, it.next(), append(p.queue, it)
			if !r.Attrs.IsControl() {
				poll := m.Seen(history.Poll, p.topic, r)
				poll.Client, poll.Group, poll.Op = m.self, m.name, op
				polls = append(polls, poll)
			}
		}
		if m.Spec.Commit != spec.BeforeProcessing {
			p.cleared = len(p.queue)
		}
		m.backlog.Add(int64(len(fetched.Records)))
	})
	m.History.Record(polls...)
	return fetches.NumRecords()
}

// turn is all that follows a poll, unless commits are transactional.
func (m *member) turn() {
	if m.Spec.Commit == spec.BeforeProcessing {
		m.commit(m.owned())
	}
	m.state.Lock()
	m.checkpoint(beforeEffects)
	m.process()
	m.checkpoint(afterEffects)
	if m.guest == nil {
		m.throttle()
	}
	m.state.Unlock()
	timer := m.guest == nil && m.Spec.Commit == spec.Auto && time.Since(m.lastCommit) >= spec.Millis(m.Spec.Config.AutoCommitInterval)
	if timer || m.Spec.Commit == spec.AfterProcessing {
		m.commit(m.owned())
	}
	m.rewind()
}

// throttle pauses the partitions that have a full poll in hand, and resumes the others.
func (m *member) throttle() {
	for _, p := range m.parts {
		full := len(p.queue) >= m.Spec.Config.MaxPollRecords || p.retry.After(time.Now())
		switch {
		case full && !p.paused:
			m.client.PauseFetchPartitions(p.set())
		case !full && p.paused:
			m.client.ResumeFetchPartitions(p.set())
		}
		p.paused = full
	}
}

// owned returns the member's partitions in order.
func (m *member) owned() []*partition {
	m.state.Lock()
	defer m.state.Unlock()
	return m.sorted()
}

func (m *member) sorted() []*partition {
	return slices.SortedFunc(maps.Values(m.parts), func(a, b *partition) int { return a.Compare(b.Place) })
}

func (m *member) holds(p *partition) bool {
	m.state.Lock()
	defer m.state.Unlock()
	return len(p.queue) > 0
}

// event returns one that names the member and a partition.
func (m *member) event(t history.Type, p *partition) history.Event {
	return history.Event{Type: t, Client: m.self, Group: m.name, Topic: p.topic, Partition: p.Partition}
}

// crash ends the member with no commit and no goodbye. why is empty if a fault asked for that.
func (m *member) crash(down time.Duration, why string) {
	if m.life.Err() == nil {
		m.life.Kill()
		m.down = down
		m.History.Record(history.Event{Type: history.Crash, Client: m.self, Text: m.History.Name(why)})
	}
}

// rewind seeks back in each partition, once for the whole group.
func (m *member) rewind() {
	r := m.Spec.Rewind
	if r == nil || m.Elapsed() < r.At || r.At == 0 && m.Elapsed() < m.Duration/2 {
		return
	}
	m.state.Lock()
	defer m.state.Unlock()
	for _, p := range m.sorted() {
		if len(p.queue) > 0 || p.finished.Offset <= 0 {
			continue
		}
		if _, done := m.rewound.LoadOrStore(p.Place, true); done {
			continue
		}
		committed := p.committed
		p.begin(max(p.finished.Offset-int64(r.Records), 0))
		p.committed = committed
		m.History.Record(m.seek(p, p.polled.Offset))
		m.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{p.Topic: {p.Partition: p.polled}})
	}
}
