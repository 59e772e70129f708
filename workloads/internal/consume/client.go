package consume

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// client is a member's connection to Kafka. It reports what it learns by calling the member: enqueue for records,
// and adopt and release for partitions.
type client interface {
	// poll fetches once and calls handle with the number of records, before any rebalance can take them away. It
	// returns when the next poll is due.
	poll(handle func(polled int)) (next time.Time)
	// commit stores offsets, and returns for each one nil or why it was not confirmed.
	commit(offsets []offsetCommit) []error
	// checkJoined returns nil once the client is a member of its group. Any goroutine may call it.
	checkJoined() error
	// close leaves the group, unless the member has crashed, and frees the client.
	close()
}

// The interfaces below are optional. A scenario that needs one of a client that lacks it is refused before it runs.

// pauser can stop the fetching of one partition.
type pauser interface {
	pause(environment.TopicPartition)
	resume(environment.TopicPartition)
}

// seeker can move the position in one partition, from the next poll on.
type seeker interface {
	seek(environment.TopicPartition, kgo.EpochOffset)
}

// groupLeaver has no max.poll.interval.ms of its own, so the member enforces that for it.
type groupLeaver interface {
	// leaveGroup tells the coordinator that the member is gone. The client joins again when it finds out.
	leaveGroup()
}

// autoCommitter does `commit: auto` by itself. For any other client the member does it.
type autoCommitter interface {
	// autoCommitInterval is the longest time between two of its commits.
	autoCommitInterval() time.Duration
}

// producer can write to a group's output or retry topic.
type producer interface {
	produce(r *kgo.Record, promise func(*kgo.Record, error))
}

// transactor can commit what it produced together with the offsets that it polled.
type transactor interface {
	// initTransactions aborts what the slot's previous member left open.
	initTransactions()
	beginTransaction() error
	// endTransaction goes back to the committed offsets unless it committed. With an error it may have committed.
	// The offsets cover all that was polled.
	endTransaction(commit bool, offsets []offsetCommit) (committed bool, err error)
}

// connect opens the client that a member's group is set to use.
func connect(m *member) (client, error) {
	if m.spec.Shares() {
		return newShareClient(m)
	}
	if m.spec.Client.Driven() {
		return newDriverClient(m)
	}
	return newBuiltInClient(m)
}
