package consume

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// idlePoll and busyPoll bound a poll without and with records queued.
	idlePoll = 50 * time.Millisecond
	busyPoll = 3 * time.Millisecond
	// shortestTurn lets records gather, so that a member that keeps up does not commit for each.
	shortestTurn = 20 * time.Millisecond
	// requestTimeout bounds a commit or a look-up, with all its retries.
	requestTimeout = 5 * time.Second
)

// builtInClient is franz-go in this process.
type builtInClient struct {
	member *member
	spec   *spec.Group
	kafka  *kgo.Client
	// session is set where commits are transactional.
	session *kgo.GroupTransactSession
	// lastDiscovery is when a member that assigns itself last looked for partitions.
	lastDiscovery time.Time
}

var _ interface {
	pauser
	seeker
	groupLeaver
	producer
	transactor
} = (*builtInClient)(nil)

func newBuiltInClient(m *member) (c *builtInClient, err error) {
	c = &builtInClient{member: m, spec: m.spec}
	if !m.transactional() {
		c.kafka, err = kgo.NewClient(c.options()...)
		return c, err
	}
	c.session, err = kgo.NewGroupTransactSession(c.options()...)
	if err != nil {
		return nil, err
	}
	c.kafka = c.session.Client()
	return c, nil
}

func (c *builtInClient) poll(handle func(polled int)) (next time.Time) {
	began := time.Now()
	if c.spec.Membership == spec.Manual {
		c.assignSelf()
	}
	polled := c.fetch()
	handle(polled)
	c.kafka.AllowRebalance()
	if polled > 0 && polled < c.spec.Config.MaxPollRecords && !c.member.env.Draining() {
		return began.Add(shortestTurn)
	}
	return began
}

// fetch queues what franz-go has, and returns how many records that was.
func (c *builtInClient) fetch() int {
	m := c.member
	timeout := idlePoll
	if m.holdsRecords(m.owned()) {
		timeout = busyPoll
	}
	ctx, cancel := context.WithTimeout(m.lifetime, timeout)
	defer cancel()
	fetches := c.kafka.PollRecords(ctx, c.spec.Config.MaxPollRecords)
	if err := fetches.Err(); err != nil && ctx.Err() == nil {
		m.group.lastError.Store(&err)
	}
	polled := m.enqueue(fetches)
	fetches.EachError(func(topic string, partition int32, err error) {
		if errors.Is(err, kerr.OffsetOutOfRange) {
			c.reset(environment.TopicPartition{Topic: topic, Partition: partition})
		}
		if errors.Is(err, kerr.UnknownTopicID) {
			m.stopping.Store(true) // franz-go reads only the first topic of a name, so a new member takes its place
		}
	})
	return polled
}

func (c *builtInClient) checkJoined() error {
	if _, generation := c.kafka.GroupMetadata(); generation <= 0 && c.spec.Membership != spec.Manual {
		return errors.New(c.member.label + " has not joined")
	}
	return nil
}

func (c *builtInClient) close() { c.kafka.CloseAllowingRebalance() }

func (c *builtInClient) pause(tp environment.TopicPartition) {
	c.kafka.PauseFetchPartitions(byTopic(tp))
}

func (c *builtInClient) resume(tp environment.TopicPartition) {
	c.kafka.ResumeFetchPartitions(byTopic(tp))
}

func (c *builtInClient) seek(tp environment.TopicPartition, to kgo.EpochOffset) {
	c.kafka.SetOffsets(map[string]map[int32]kgo.EpochOffset{tp.Topic: {tp.Partition: to}})
}

func (c *builtInClient) produce(r *kgo.Record, promise func(*kgo.Record, error)) {
	c.kafka.Produce(c.member.lifetime, r, promise)
}

// leaveGroup goes around franz-go, which could not join again after a leave of its own.
func (c *builtInClient) leaveGroup() {
	group := c.member.group.id
	id, _ := c.kafka.GroupMetadata()
	var request kmsg.Request = &kmsg.LeaveGroupRequest{
		Group: group, MemberID: id, Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}},
	}
	if c.spec.Config.Protocol == spec.NewProtocol {
		leave := kmsg.NewPtrConsumerGroupHeartbeatRequest()
		leave.Group = group
		leave.MemberID = id
		leave.MemberEpoch = -1
		request = leave
	}
	ctx, cancel := c.requestContext()
	defer cancel()
	_, _ = c.kafka.Request(ctx, request) // Java too tries only once
}

func (c *builtInClient) requestContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(c.member.lifetime, requestTimeout)
}

func byTopic(tp environment.TopicPartition) map[string][]int32 {
	return map[string][]int32{tp.Topic: {tp.Partition}}
}
