package consume

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// member is one consumer, from its start until it leaves or crashes.
type member struct {
	group *Group
	env   *environment.Environment
	spec  *spec.Group
	slot  *slot

	label    string
	name     history.Name
	client   client
	lifetime *environment.Lifetime
	// restartAfter is how long the slot stays empty after a crash.
	restartAfter time.Duration
	lastCommit   time.Time
	// shutdown is set when a restart has taken the member, and stopping when that has told it to stop.
	shutdown atomic.Pointer[shutdown]
	stopping atomic.Bool

	// workQueues lead to the workers. They are nil if the member processes inline.
	workQueues []chan job
	workers    sync.WaitGroup
	// sending guards seq, which numbers derived records in the order in which the client gets them.
	sending sync.Mutex
	seq     int64
	// txn is the open transaction. sendFailed says that one of its sends failed, and frozen that a fault held it
	// open until another member took over.
	txn                uint64
	sendFailed, frozen bool

	// mu guards the fields below and all in them. A frozen member holds it.
	mu         sync.Mutex
	partitions map[environment.TopicPartition]*partition
	batch      batch
	// lastFreeze is set from the end of a freeze until the member has tried to process a partition that it lost.
	lastFreeze *endedFreeze
}

func (g *Group) newMember(s *slot) (*member, error) {
	label := g.nextLabel(s)
	m := &member{
		group:      g,
		env:        g.env,
		spec:       &g.Spec,
		slot:       s,
		label:      label,
		name:       g.env.History.Name(label),
		lifetime:   environment.NewLifetime(g.ctx),
		lastCommit: time.Now(),
		partitions: map[environment.TopicPartition]*partition{},
	}
	m.record(history.Event{Type: history.Join, Client: m.name, Group: g.name})

	// Callbacks may come at once, and they use the client.
	m.mu.Lock()
	defer m.mu.Unlock()
	connected, err := g.connect(m)
	if err != nil {
		m.lifetime.Kill()
		return nil, err
	}
	m.client = connected
	return m, nil
}

// run is the poll loop.
func (m *member) run() {
	m.startWorkers()
	handle := m.handlePoll
	if m.transactional() {
		m.client.(transactor).initTransactions()
		handle = m.handlePollInTransaction
	}
	for m.alive() && !m.leaving() {
		next := m.client.poll(handle)
		wait.For(m.lifetime, time.Until(next))
	}
	m.client.close()
	m.lifetime.Kill()
	m.workers.Wait()
	m.release(m.owned())
	m.completeShutdown()
}

func (m *member) leaving() bool { return m.slot.leaving.Load() || m.stopping.Load() }

// handlePoll processes and commits, in the order that the group's `commit` asks for.
func (m *member) handlePoll(int) {
	if m.spec.Commit == spec.BeforeProcessing {
		m.commit(m.owned())
	}
	m.mu.Lock()
	m.processWithFaults()
	m.throttle()
	m.mu.Unlock()
	if m.spec.Commit == spec.AfterProcessing || m.autoCommitDue() {
		m.commit(m.owned())
	}
	m.rewind()
}

// processWithFaults is process, with a chance for a crash or a freeze on either side. The caller holds m.mu.
func (m *member) processWithFaults() {
	m.checkTrigger(beforeEffects)
	m.process()
	m.checkTrigger(afterEffects)
}

// crash ends the member without a commit, and without leaving the group. why is empty if a fault asked for that.
func (m *member) crash(restartAfter time.Duration, why string) {
	if m.alive() {
		m.lifetime.Kill()
		m.restartAfter = restartAfter
		m.record(history.Event{Type: history.Crash, Client: m.name, Text: m.env.History.Name(why)})
	}
}

func (m *member) alive() bool { return m.lifetime.Err() == nil }

func (m *member) transactional() bool { return m.spec.Commit == spec.Transactional }

func (m *member) hasWorkers() bool { return m.workQueues != nil }

func (m *member) record(events ...history.Event) { m.env.History.Record(events...) }

// event returns one that names the member and a partition.
func (m *member) event(t history.Type, p *partition) history.Event {
	return history.Event{Type: t, Client: m.name, Group: m.group.name, Topic: p.topic, Partition: p.Partition}
}

func (m *member) seekEvent(p *partition, offset int64) history.Event {
	return history.Event{Type: history.Seek, Client: m.name, Topic: p.topic, Partition: p.Partition, Offset: offset}
}
