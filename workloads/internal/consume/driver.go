package consume

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// longestAutoCommit is the longest period that any of the libraries has by default.
const longestAutoCommit = 5 * time.Second

// driverClient is a library in a child process. The library polls only when it is told to, so it sees processing
// take as long as it does.
type driverClient struct {
	member  *member
	process *driverproc.Driver
	topic   string
	// wire knows what the library has been assigned. asked is when the last command began.
	wire  *tap.Driver
	asked time.Time
	// assigned says that the library has had an assignment.
	assigned atomic.Bool
	// output is nil unless the group writes to a topic.
	output *driverOutput
	// seeks wait for the next poll. Only the member's own goroutine touches them.
	seeks []driverSeek
}

type driverSeek struct {
	partition int32
	offset    int64
}

var _ interface {
	autoCommitter
	seeker
	producer
	transactor
} = (*driverClient)(nil)

// consumerWords start the lines of a consumer, apart from those that end a send.
var consumerWords = []string{
	protocol.Record, protocol.Assigned, protocol.Revoked, protocol.Reset, protocol.OK, protocol.Error,
}

func newDriverClient(m *member) (*driverClient, error) {
	properties := m.spec.Properties()
	properties["group.id"] = m.group.id
	if m.spec.Membership == spec.Static {
		properties["group.instance.id"] = m.group.InstanceID(m.slot.index)
	}
	topic := m.spec.InputTopic(m.env.Topic)
	wire := m.env.Taps.FollowDriver(driverproc.ClientID(m.label), m.label, topic)
	if m.spec.Output != "" {
		return newDriverClientWithOutput(m, topic, wire, properties)
	}
	process, err := driverproc.Start(m.env, m.lifetime, m.spec.Client, m.label, "consumer "+topic, properties)
	if err != nil {
		return nil, err
	}
	return &driverClient{member: m, process: process, topic: topic, wire: wire}, nil
}

func (c *driverClient) poll(handle func(polled int)) (next time.Time) {
	m := c.member
	if c.busy() {
		next = time.Now().Add(busyPoll)
		handle(0)
		return next
	}
	c.sendSeeks()
	polled, answer := c.request("poll")
	err := answer.Err()
	if err != nil {
		m.group.lastError.Store(&err)
	}
	if why, fatal := strings.CutPrefix(answer.Text, protocol.Fatal+" "); err != nil && fatal {
		m.mu.Lock()
		m.crash(restartPause, "its library gave up: "+why)
		m.mu.Unlock()
		return time.Now()
	}
	next = time.Now()
	partial := polled > 0 && polled < m.spec.Config.MaxPollRecords
	if err != nil || partial && m.spec.Commit != spec.Auto {
		next = next.Add(shortestTurn)
	}
	handle(polled)
	return next
}

// busy says whether an application would still be working on its last poll. A driver cannot pause a partition, so it
// is not polled meanwhile.
func (c *driverClient) busy() bool {
	m := c.member
	m.mu.Lock()
	defer m.mu.Unlock()
	queued := m.processable()
	return queued >= m.spec.Config.MaxPollRecords || queued > 0 && !m.hasWorkers()
}

func (c *driverClient) commit(commits []offsetCommit) []error {
	_, answer := c.request("commit" + offsetWords(commits))
	return sameForAll(commits, answer.Err())
}

func offsetWords(commits []offsetCommit) (words string) {
	for _, commit := range commits {
		words += fmt.Sprintf(" %d %d", commit.Partition, commit.at.Offset)
	}
	return words
}

// seek is called with m.mu held, which the lines before the driver's answer may need.
func (c *driverClient) seek(tp environment.TopicPartition, to kgo.EpochOffset) {
	c.seeks = append(c.seeks, driverSeek{tp.Partition, to.Offset})
}

// sendSeeks leaves a rewind that the library refuses to be tried again, once records have shown the position.
func (c *driverClient) sendSeeks() {
	m := c.member
	for _, s := range c.seeks {
		_, answer := c.request(fmt.Sprintf("seek %d %d", s.partition, s.offset))
		if answer.Err() == nil {
			continue
		}
		tp := environment.TopicPartition{Topic: c.topic, Partition: s.partition}
		m.group.rewound.Delete(tp)
		m.mu.Lock()
		if p := m.partitions[tp]; p != nil {
			p.startAt(-1)
		}
		m.mu.Unlock()
	}
	c.seeks = nil
}

func (c *driverClient) autoCommitInterval() time.Duration {
	if c.member.spec.Defaults == spec.Library {
		return longestAutoCommit
	}
	return spec.Millis(c.member.spec.Config.AutoCommitInterval)
}

func (c *driverClient) checkJoined() error {
	if !c.assigned.Load() {
		return fmt.Errorf("the driver of %s has not joined. %s", c.member.label, c.process.Tail())
	}
	return nil
}

func (c *driverClient) close() {
	if c.member.alive() {
		if c.output != nil {
			c.output.closing.Store(true)
		}
		c.request("close") // one that cannot leave its group is gone all the same
	}
	c.process.Close()
	if c.output != nil {
		c.output.listener.Wait()
	}
}

// request gives the driver a command, and acts on all that it says up to its answer. If the driver ends
// first, the answer is an error.
func (c *driverClient) request(command string) (polled int, answer protocol.Line) {
	m := c.member
	c.asked = time.Now()
	c.process.Send(command)
	var fetched []kgo.FetchPartition
	for {
		line, alive := c.receive()
		if !alive {
			return 0, protocol.Line{Word: protocol.Error, Text: context.Canceled.Error()}
		}
		if line.Word == protocol.Record {
			fetched = addRecord(fetched, c.topic, line)
			continue
		}
		// The records came first, so they are queued before the assignment changes.
		polled += c.enqueue(fetched)
		fetched = nil
		switch line.Word {
		case protocol.Assigned:
			c.onAssigned(line.Partitions)
		case protocol.Revoked:
			m.release(c.owned(line.Partitions))
		case protocol.Reset:
			c.onReset(c.owned(line.Partitions))
		default:
			return polled, line
		}
	}
}

func (c *driverClient) receive() (line protocol.Line, alive bool) {
	if c.output == nil {
		return c.process.Receive(consumerWords...)
	}
	line, alive = <-c.output.lines
	return line, alive && c.member.alive()
}

func addRecord(fetched []kgo.FetchPartition, topic string, line protocol.Line) []kgo.FetchPartition {
	i := slices.IndexFunc(fetched, func(p kgo.FetchPartition) bool { return p.Partition == line.Partition })
	if i < 0 {
		i = len(fetched)
		fetched = append(fetched, kgo.FetchPartition{Partition: line.Partition})
	}
	fetched[i].Records = append(fetched[i].Records, &kgo.Record{
		Topic: topic, Partition: line.Partition, Offset: line.Offset, Key: line.Key, Value: line.Value,
	})
	return fetched
}

// enqueue first infers the library's position and ownership, which show only in its records.
func (c *driverClient) enqueue(fetched []kgo.FetchPartition) int {
	m := c.member
	if len(fetched) == 0 || !m.alive() {
		return 0
	}
	m.mu.Lock()
	for i, f := range fetched {
		p := m.findOrAdopt(environment.TopicPartition{Topic: c.topic, Partition: f.Partition})
		if p.polled.Offset < 0 {
			p.startAt(max(f.Records[0].Offset, p.inSinkUpTo))
		}
		fetched[i].Records = p.skipInSink(f.Records)
		m.group.setOwner(p)
		c.wire.Polled(f.Partition, c.asked)
	}
	m.mu.Unlock()
	return m.enqueue(kgo.Fetches{{Topics: []kgo.FetchTopic{{Topic: c.topic, Partitions: fetched}}}})
}

// onAssigned keeps the queue of a partition that the member has, since the library has handed those records out.
func (c *driverClient) onAssigned(partitions []int32) {
	m := c.member
	m.mu.Lock()
	defer m.mu.Unlock()
	c.assigned.Store(true)
	for _, id := range partitions {
		p := m.findOrAdopt(environment.TopicPartition{Topic: c.topic, Partition: id})
		m.record(m.event(history.Assign, p))
		if m.spec.Commit == spec.InSink {
			m.lookUpSink(p)
		}
	}
}

// onReset notes that the library has reset its position. Records from before may still come, so the Seek is recorded
// when the offsets jump.
func (c *driverClient) onReset(partitions []*partition) {
	c.member.mu.Lock()
	defer c.member.mu.Unlock()
	for _, p := range partitions {
		p.resetting = true
	}
}

func (c *driverClient) owned(partitions []int32) []*partition {
	return c.member.ownedAmong(map[string][]int32{c.topic: partitions})
}
