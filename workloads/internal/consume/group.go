package consume

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/sink"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// startCheck is how often a group that starts late looks at the time.
const startCheck = 10 * time.Millisecond

// Group is a running consumer group.
type Group struct {
	Spec spec.Group

	env     *environment.Environment
	connect func(*member) (client, error)
	id      string
	name    history.Name
	// pollKey is the Key of its Poll events.
	pollKey history.Name
	sink    *sink.Sink

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	// backlog counts the records that members have polled and not finished with.
	backlog atomic.Int64
	// processed holds the producers' records that the group has processed, or processed a derivative of.
	processed environment.IDSet
	// lastError is the last error that a poll returned.
	lastError atomic.Pointer[error]

	// trigger, while it is set, waits for the first member that is in the middle of a batch.
	trigger atomic.Pointer[trigger]
	crashes atomic.Int64
	// undecodable holds the ids of the poisoned records that were met, and corrections their corrections.
	undecodable, corrections sync.Map
	// rewound holds the partitions in which the group has done its one rewind.
	rewound sync.Map

	mu    sync.Mutex
	slots []*slot
	// started counts the members that each slot has had.
	started map[int]int
	// owners holds each partition as its latest owner has it.
	owners map[environment.TopicPartition]*partition
}

// slot is the place of one member. It outlives the member's crashes.
type slot struct {
	index   int
	current atomic.Pointer[member]
	leaving atomic.Bool
	left    chan struct{}
}

// Start starts a resolved group.
func Start(ctx context.Context, env *environment.Environment, s spec.Group) (*Group, error) {
	return start(ctx, env, s, connect)
}

func start(
	ctx context.Context, env *environment.Environment, s spec.Group, connect func(*member) (client, error),
) (*Group, error) {
	groupSink, err := sink.Open(env.Dir, s)
	if err != nil {
		return nil, err
	}
	g := &Group{
		Spec:    s,
		env:     env,
		connect: connect,
		id:      s.ID(env.Topic),
		name:    env.History.Name(s.ID(env.Topic)),
		sink:    groupSink,
		started: map[int]int{},
		owners:  map[environment.TopicPartition]*partition{},
	}
	g.ctx, g.cancel = context.WithCancel(ctx)
	if s.Shares() {
		g.pollKey = env.History.Name(history.SharedPoll)
	}
	if s.Replays() {
		g.running.Go(g.readCorrections)
	}
	g.resize(s.Count)
	return g, nil
}

// ID is the group's id.
func (g *Group) ID() string { return g.id }

// InstanceID returns what a slot's members use as their transactional.id and group.instance.id.
func (g *Group) InstanceID(slot int) string { return fmt.Sprintf("%s-%d", g.id, slot+1) }

// Stop ends the members abruptly. The sink stays open.
func (g *Group) Stop() {
	g.cancel()
	g.running.Wait()
}

// Close stops the group and closes its sink.
func (g *Group) Close() error {
	g.Stop()
	return g.sink.Close()
}

// resize adds members, or has the newest leave gracefully. It returns the slots that changed.
func (g *Group) resize(count int) (changed []*slot) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(g.slots) < count {
		s := &slot{index: len(g.slots), left: make(chan struct{})}
		g.slots = append(g.slots, s)
		changed = append(changed, s)
		g.running.Go(func() { g.supervise(s) })
	}
	for _, s := range g.slots[count:] {
		s.leaving.Store(true)
		changed = append(changed, s)
	}
	g.slots = slices.Clone(g.slots[:count])
	return changed
}

func (g *Group) currentSlots() []*slot {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.slots)
}

// supervise keeps a member in the slot.
func (g *Group) supervise(s *slot) {
	defer close(s.left)
	for g.env.Elapsed() < g.Spec.StartAt && wait.For(g.ctx, startCheck) {
		continue
	}
	for g.ctx.Err() == nil && !s.leaving.Load() {
		m, err := g.newMember(s)
		if err != nil {
			if g.ctx.Err() == nil {
				g.env.Fail(fmt.Errorf("start a consumer: %w", err))
			}
			return
		}
		s.current.Store(m)
		m.run()
		s.current.Store(nil)
		wait.For(g.ctx, m.restartAfter)
	}
}

// nextLabel names a slot's next member: "group1 consumer 2", then "group1 consumer 2.2" and so on.
func (g *Group) nextLabel(s *slot) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.started[s.index]++
	label := fmt.Sprintf("%s consumer %d", g.Spec.Name, s.index+1)
	if nth := g.started[s.index]; nth > 1 {
		label += fmt.Sprintf(".%d", nth)
	}
	return label
}

func (s *slot) joined() bool {
	m := s.current.Load()
	return m != nil && m.client.checkJoined() == nil
}

func (g *Group) setOwner(p *partition) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.owners[p.TopicPartition] = p
}

func (g *Group) clearOwner(p *partition) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.owners[p.TopicPartition] == p {
		delete(g.owners, p.TopicPartition)
	}
}
