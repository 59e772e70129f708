package consume

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
	"github.com/ordeal-harness/ordeal/workloads/internal/testenv"
)

var partition0 = environment.TopicPartition{Topic: "in", Partition: 0}

// fakeKafka is one partition and its group's coordinator. Every member that connects gets the partition.
type fakeKafka struct {
	t     *testing.T
	env   *testenv.Env
	group *Group

	mu        sync.Mutex
	log       []*kgo.Record
	committed int64
	// commitErr fails the next commit, produceErr the next send, and endErr the end of the next transaction.
	commitErr, produceErr, endErr error
	// beforePoll runs once in the member's goroutine, as a rebalance would.
	beforePoll func(*member)
	pauses     int
	leaves     int
}

// test runs a group of one member against a fake, on a clock that jumps whenever all goroutines wait.
func test(t *testing.T, s spec.Group, steps func(t *testing.T, k *fakeKafka)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s.Count = 1
		_, resolved, err := spec.Resolve(spec.Producers{}, []spec.Group{s})
		if err != nil {
			t.Fatal(err)
		}
		k := &fakeKafka{t: t, env: testenv.New(t)}
		k.env.Begin()
		k.group, err = start(t.Context(), k.env.Environment, resolved[0], func(m *member) (client, error) {
			return &fakeClient{kafka: k, member: m, position: -1}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		defer k.group.Close()
		synctest.Wait()
		steps(t, k)
	})
}

func (k *fakeKafka) locked(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
}

// send appends that many records, which the member's next poll gets.
func (k *fakeKafka) send(count int) { k.append(make([]record.Record, count)...) }

func (k *fakeKafka) append(bodies ...record.Record) {
	k.locked(func() {
		for _, body := range bodies {
			body.ID = k.env.IDs.Add(1)
			body.Origin = body.ID
			r := &kgo.Record{Topic: "in", Offset: int64(len(k.log)), Value: make([]byte, record.Size)}
			k.env.Encode(body, r)
			k.log = append(k.log, r)
		}
	})
}

// take returns an error that was set for one use.
func (k *fakeKafka) take(next *error) (err error) {
	k.locked(func() {
		err = *next
		*next = nil
	})
	return err
}

// history lets a few seconds pass, stops the group, and describes its events.
func (k *fakeKafka) history() []string {
	time.Sleep(3 * time.Second)
	k.group.Stop()
	outcomes := map[history.Outcome]string{history.OK: "ok", history.Fail: "failed", history.Unknown: "unknown"}
	return k.env.Lines(func(e history.Event, _ func(history.Name) string) string {
		return map[history.Type]string{
			history.Poll:      fmt.Sprint("poll ", e.Offset),
			history.Process:   fmt.Sprint("process ", e.Offset),
			history.Commit:    fmt.Sprint("commit ", e.Offset),
			history.Seek:      fmt.Sprint("seek ", e.Offset),
			history.Committed: outcomes[e.Outcome],
			history.Sent:      "send " + outcomes[e.Outcome],
			history.TxnCommit: "txn commit",
			history.TxnAbort:  "txn abort",
			history.TxnEnd:    "txn " + outcomes[e.Outcome],
			history.Revoke:    "revoke",
			history.Crash:     "crash",
		}[e.Type]
	})
}

func (k *fakeKafka) wantHistory(parts ...string) {
	k.t.Helper()
	if got, want := strings.Join(k.history(), ", "), strings.Join(parts, ", "); got != want {
		k.t.Errorf("the history is\n\t%s\nwant\n\t%s", got, want)
	}
}

// fakeClient has every optional interface that the built-in client has. Only its member's goroutine uses it.
type fakeClient struct {
	kafka    *fakeKafka
	member   *member
	position int64
	paused   bool
}

func (c *fakeClient) poll(handle func(polled int)) time.Time {
	m := c.member
	var fetched []*kgo.Record
	var rebalance func(*member)
	var committed int64
	c.kafka.locked(func() {
		committed = c.kafka.committed
		rebalance = c.kafka.beforePoll
		c.kafka.beforePoll = nil
	})
	if c.position < 0 {
		c.position = committed
		m.mu.Lock()
		m.adopt(partition0).startAt(committed)
		m.mu.Unlock()
	}
	if rebalance != nil {
		rebalance(m)
	}
	if !c.paused {
		c.kafka.locked(func() { fetched = c.kafka.log[c.position:] })
		fetched = fetched[:min(len(fetched), m.spec.Config.MaxPollRecords)]
		c.position += int64(len(fetched))
	}
	topic := kgo.FetchTopic{Topic: "in", Partitions: []kgo.FetchPartition{{Records: fetched}}}
	handle(m.enqueue(kgo.Fetches{{Topics: []kgo.FetchTopic{topic}}}))
	return time.Now().Add(50 * time.Millisecond)
}

func (c *fakeClient) commit(commits []offsetCommit) []error {
	err := c.kafka.take(&c.kafka.commitErr)
	if err == nil {
		c.kafka.locked(func() { c.kafka.committed = commits[0].at.Offset })
	}
	return sameForAll(commits, err)
}

func (c *fakeClient) checkJoined() error { return nil }

func (c *fakeClient) close() {}

func (c *fakeClient) pause(environment.TopicPartition) {
	c.paused = true
	c.kafka.locked(func() { c.kafka.pauses++ })
}

func (c *fakeClient) resume(environment.TopicPartition) { c.paused = false }

func (c *fakeClient) seek(_ environment.TopicPartition, to kgo.EpochOffset) { c.position = to.Offset }

func (c *fakeClient) leaveGroup() { c.kafka.locked(func() { c.kafka.leaves++ }) }

func (c *fakeClient) produce(r *kgo.Record, promise func(*kgo.Record, error)) {
	promise(r, c.kafka.take(&c.kafka.produceErr))
}

func (c *fakeClient) initTransactions() {}

func (c *fakeClient) beginTransaction() error { return nil }

func (c *fakeClient) endTransaction(commit bool, _ []offsetCommit) (committed bool, err error) {
	err = c.kafka.take(&c.kafka.endErr)
	committed = commit && err == nil
	c.kafka.locked(func() {
		if committed {
			c.kafka.committed = c.position
		}
		c.position = c.kafka.committed
	})
	return committed, err
}
