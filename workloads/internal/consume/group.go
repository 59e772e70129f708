package consume

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/sink"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Place is a partition of a topic.
type Place struct {
	Topic     string
	Partition int32
}

// Group is a running consumer group.
type Group struct {
	*environment.Environment
	Spec spec.Group
	id   string
	name history.Name
	sink *sink.Sink

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// hurry counts the drains under way, during which processing takes no time.
	hurry atomic.Int32
	// backlog counts the records that members have polled and not finished with.
	backlog  atomic.Int64
	finished environment.IDSet
	// ambush, while it is set, waits for the first member that is in the middle of a batch.
	ambush  atomic.Pointer[ambush]
	crashes atomic.Int64
	// undecodable holds the ids of the poisoned records that were met, corrections their corrections.
	undecodable, corrections sync.Map
	rewound                  sync.Map
	// trouble is the last error that a poll returned.
	trouble atomic.Pointer[error]

	mu    sync.Mutex
	seats []*seat
	// lives counts the members that each seat has had.
	lives map[int]int
	// owners holds each partition as its latest owner has it.
	owners map[Place]*partition
}

// seat is the place of one member. It outlives the member's crashes.
type seat struct {
	index   int
	current atomic.Pointer[member]
	leaving atomic.Bool
	left    chan struct{}
}

// Start starts a resolved group.
func Start(ctx context.Context, r *environment.Environment, s spec.Group) (*Group, error) {
	g := &Group{Environment: r, Spec: s, id: s.ID(r.Topic), lives: map[int]int{}, owners: map[Place]*partition{}}
	g.name = r.History.Name(g.id)
	var err error
	if g.sink, err = sink.Open(r.Dir, s); err != nil {
		return nil, err
	}
	g.ctx, g.cancel = context.WithCancel(ctx)
	if s.Replays() {
		g.running.Go(g.readCorrections)
	}
	g.resize(s.Count)
	return g, nil
}

// ID is the group's id.
func (g *Group) ID() string { return g.id }

// Label names the group in a message.
func (g *Group) Label() string { return "the group " + g.Spec.Name }

// Blind says that a member's position shows only in the records that it gets.
func (g *Group) Blind() bool { return g.Spec.Client.Driven() }

// TransactionalID returns the id of one seat.
func (g *Group) TransactionalID(seat int) string { return fmt.Sprintf("%s-%d", g.id, seat+1) }

// resize adds members, or has the newest leave in order. It returns the seats that changed.
func (g *Group) resize(count int) (changed []*seat) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(g.seats) < count {
		s := &seat{index: len(g.seats), left: make(chan struct{})}
		g.seats, changed = append(g.seats, s), append(changed, s)
		g.running.Go(func() { g.fill(s) })
	}
	for _, s := range g.seats[count:] {
		s.leaving.Store(true)
		changed = append(changed, s)
	}
	g.seats = slices.Clone(g.seats[:count])
	return changed
}

// fill keeps a member in the seat.
func (g *Group) fill(s *seat) {
	defer close(s.left)
	for g.ctx.Err() == nil && !s.leaving.Load() {
		m, err := g.newMember(s)
		if err != nil {
			if g.ctx.Err() == nil {
				g.Fail(fmt.Errorf("start a consumer: %w", err))
			}
			return
		}
		s.current.Store(m)
		m.run()
		s.current.Store(nil)
		wait.For(g.ctx, m.down)
	}
}

func (g *Group) nextLabel(s *seat) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	label := fmt.Sprintf("%s consumer %d", g.Spec.Name, s.index+1)
	if g.lives[s.index]++; g.lives[s.index] > 1 {
		label += fmt.Sprintf(".%d", g.lives[s.index])
	}
	return label
}

// Joined says whether every seat has a member in the group.
func (g *Group) Joined() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !slices.ContainsFunc(g.seats, func(s *seat) bool { return !s.joined() })
}

func (s *seat) joined() bool {
	m := s.current.Load()
	if m == nil || m.Spec.Membership == spec.Manual {
		return m != nil
	}
	if m.guest != nil {
		return m.placed.Load()
	}
	_, generation := m.client.GroupMetadata()
	return generation > 0
}

// Positions returns the offset below which each partition's owner has nothing left to do. A
// partition is missing while it has no owner that knows where to start.
func (g *Group) Positions() map[Place]int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	positions := map[Place]int64{}
	for place, p := range g.owners {
		if at := p.reached.Load(); at >= 0 {
			positions[place] = at
		}
	}
	return positions
}

// Trouble returns the end of a sentence about the last error that a member met, or "".
func (g *Group) Trouble() string {
	if err := g.trouble.Load(); err != nil {
		return fmt.Sprintf(" (its last error: %v)", *err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.seats {
		if m := s.current.Load(); m != nil && m.guest != nil && !m.placed.Load() {
			return "; the driver of " + m.label + " has not joined. " + m.guest.Tail()
		}
	}
	return ""
}

// Finished holds the producers' records that the group has processed, or processed a derivative of.
func (g *Group) Finished() *environment.IDSet { return &g.finished }

// Idle says whether no member holds a record.
func (g *Group) Idle() bool { return g.backlog.Load() == 0 }

// Hurry makes processing take no time until relax is called.
func (g *Group) Hurry() (relax func()) {
	g.hurry.Add(1)
	return func() { g.hurry.Add(-1) }
}

// Stop ends the members abruptly. The sink stays open.
func (g *Group) Stop() {
	g.cancel()
	g.running.Wait()
}

// Conclude records that a stopped group has reached these ends, and what its sink then holds.
func (g *Group) Conclude(ends map[Place]int64) error {
	var events []history.Event
	err := g.sink.State(func(entity uint32, value int64) {
		events = append(events, history.Event{Type: history.State, Group: g.name, Key: g.Entity(entity).Name, Value: value})
	})
	if err != nil {
		return fmt.Errorf("read the sink of %s: %w", g.Spec.Name, err)
	}
	for _, place := range slices.SortedFunc(maps.Keys(ends), Place.Compare) {
		if g.Reads(place.Topic) {
			events = append(events, history.Event{
				Type: history.Drained, Group: g.name, Topic: g.History.Name(place.Topic), Partition: place.Partition, Offset: ends[place],
			})
		}
	}
	g.History.Record(events...)
	return nil
}

// Reads says whether the group subscribes to a topic.
func (g *Group) Reads(topic string) bool { return slices.Contains(g.Spec.Topics(g.Topic), topic) }

// Close stops the group and closes its sink.
func (g *Group) Close() error {
	g.Stop()
	return g.sink.Close()
}

// readCorrections keeps what the replay topic holds, by the id of the record that it corrects.
func (g *Group) readCorrections() {
	label, topic := g.Spec.Name+" replay reader", spec.ReplayTopic(g.Topic)
	client, err := g.Harness(g.ctx, label,
		kgo.ConsumeTopics(topic), kgo.FetchMaxWait(spec.Millis(g.Spec.Config.FetchMaxWait)))
	if err != nil {
		g.Fail(errors.Join(errors.New("start the replay reader"), err))
		return
	}
	defer client.Close()
	for g.ctx.Err() == nil {
		op := g.Ops.Add(1)
		for _, r := range client.PollFetches(g.ctx).Records() {
			poll := g.Seen(history.Poll, g.History.Name(topic), r)
			poll.Client, poll.Group, poll.Op = g.History.Name(label), g.name, op
			g.History.Record(poll)
			correction := newItem(r, poll.Topic)
			g.corrections.LoadOrStore(correction.Origin, correction)
		}
	}
}
