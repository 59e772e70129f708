package consume

import (
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// shareLibrary is the built-in share consumer, or that of a driver.
type shareLibrary interface {
	acquire() (kgo.Fetches, error)
	// acknowledge takes all records of the last acquire, and waits for the brokers' answers.
	acknowledge([]acknowledgement) error
	close()
}

type acknowledgement struct {
	record *kgo.Record
	status kgo.AckStatus
}

// shareClient is a member of a share group. It finishes and acknowledges all records of a poll before the next. What
// it acquires and acknowledges is recorded from the wire, in the same way for every library.
type shareClient struct {
	member  *member
	library shareLibrary
	wire    *tap.Driver
	// held pairs the records of the last poll with their places in the member's queues.
	held map[*item]*kgo.Record
}

func newShareClient(m *member) (_ *shareClient, err error) {
	wire := m.env.Taps.FollowDriver(driverproc.ClientID(m.label), m.label, m.spec.InputTopic(m.env.Topic))
	c := &shareClient{member: m, wire: wire, held: map[*item]*kgo.Record{}}
	if m.spec.Client.Driven() {
		c.library, err = newShareDriver(m)
	} else {
		c.library, err = newBuiltInSharer(m)
	}
	return c, err
}

func (c *shareClient) poll(handle func(polled int)) (next time.Time) {
	if len(c.held) > 0 {
		next = time.Now().Add(busyPoll)
		handle(0)
		return next
	}
	next = time.Now().Add(shortestTurn)
	fetches, err := c.library.acquire()
	if err != nil {
		c.member.group.lastError.Store(&err)
	}
	handle(c.hold(fetches))
	return next
}

// hold queues the records of a poll. They need not follow those of the last.
func (c *shareClient) hold(fetches kgo.Fetches) int {
	m := c.member
	records := map[environment.TopicPartition][]*kgo.Record{}
	for r := range fetches.RecordsAll() {
		tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
		records[tp] = append(records[tp], r)
	}
	m.mu.Lock()
	for tp, of := range records {
		p := m.findOrAdopt(tp)
		p.startAt(of[0].Offset)
		m.group.setOwner(p)
	}
	m.mu.Unlock()
	count := m.enqueue(fetches)
	m.mu.Lock()
	defer m.mu.Unlock()
	for tp, of := range records {
		for i, it := range m.partitions[tp].queue {
			c.held[it] = of[i]
		}
	}
	return count
}

// acknowledge does nothing until the member is done with the whole poll.
func (c *shareClient) acknowledge() {
	m := c.member
	if len(c.held) == 0 || !m.alive() || m.holdsRecords(m.owned()) {
		return
	}
	var acks []acknowledgement
	for it, r := range c.held {
		status := kgo.AckAccept
		if it.failed {
			status = map[string]kgo.AckStatus{spec.Skip: kgo.AckReject, spec.Release: kgo.AckRelease}[m.spec.OnFailure]
		}
		acks = append(acks, acknowledgement{r, status})
	}
	slices.SortFunc(acks, func(a, b acknowledgement) int { return int(a.record.Offset - b.record.Offset) })
	clear(c.held)
	if err := c.library.acknowledge(acks); err != nil {
		m.group.lastError.Store(&err) // the records come again
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.partitions {
		p.committed = p.finished.Offset
	}
}

// commit is never called, since a member acknowledges in its place.
func (*shareClient) commit(commits []offsetCommit) []error {
	return sameForAll(commits, errors.ErrUnsupported)
}

func (c *shareClient) checkJoined() error {
	if !c.wire.Sharing() {
		return errors.New(c.member.label + " has not begun to fetch")
	}
	return nil
}

// close releases what the member still holds.
func (c *shareClient) close() {
	var acks []acknowledgement
	for _, r := range c.held {
		acks = append(acks, acknowledgement{r, kgo.AckRelease})
	}
	if len(acks) > 0 && c.member.alive() {
		_ = c.library.acknowledge(acks) // or else their locks run out
	}
	c.library.close()
}
