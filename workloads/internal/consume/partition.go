package consume

import (
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// item is a record that was polled. Its Record is zero for a transaction's marker.
type item struct {
	record.Record
	topic     history.Name
	partition int32
	epoch     int32
	offset    int64
	readyAt   time.Time
	done      bool
	// failed says that the member is done with it although it has had no effect.
	failed bool
}

func newItem(r *kgo.Record, topic history.Name) *item {
	it := &item{topic: topic, partition: r.Partition, epoch: r.LeaderEpoch, offset: r.Offset}
	if !r.Attrs.IsControl() {
		it.Record = record.Get(record.Body(r))
	}
	return it
}

func (it *item) next() kgo.EpochOffset {
	return kgo.EpochOffset{Epoch: it.epoch, Offset: it.offset + 1}
}

// partition is one member's state for one partition, from its assignment until it is taken away. The member's mutex
// guards it.
type partition struct {
	environment.TopicPartition
	topic history.Name
	owner *member

	// queue begins with the first record that is not finished.
	queue []*item
	// processable counts the records at the front of the queue that need not wait for a commit.
	processable int
	// dispatched counts those that have gone to workers, and inProgress those that a worker is busy with.
	dispatched, inProgress int

	// polled follows the last record polled, and finished the last before the queue.
	polled, finished kgo.EpochOffset
	committed        int64
	// reached is the position that the group reports, or -1 while it is not known.
	reached atomic.Int64

	// retryAt is when the first record, which failed, is tried again.
	retryAt         time.Time
	paused, dropped bool
	// resetting says that a driver has told of a reset, and that its offsets have not jumped yet.
	resetting bool
	// inSinkUpTo is the sink's offset, for as long as a driver's records are below it.
	inSinkUpTo int64
}

// startAt sets the position, and takes it as committed.
func (p *partition) startAt(offset int64) {
	p.polled = kgo.EpochOffset{Epoch: -1, Offset: offset}
	p.finished = p.polled
	p.committed = offset
	p.reached.Store(offset)
}

// push queues a record. The caller adds it to the group's backlog.
func (p *partition) push(it *item) {
	p.polled = it.next()
	p.queue = append(p.queue, it)
	if p.owner.spec.Commit != spec.BeforeProcessing {
		p.processable = len(p.queue)
	}
}

// advance takes the finished records off the front of the queue.
func (p *partition) advance() {
	count := 0
	for ; count < len(p.queue) && p.queue[count].done; count++ {
		p.finished = p.queue[count].next()
	}
	p.queue = p.queue[count:]
	p.dispatched = max(p.dispatched-count, 0)
	p.processable -= count
	if count > 0 && !p.owner.transactional() { // a transaction may yet take them back
		p.reached.Store(p.finished.Offset)
	}
	p.owner.group.backlog.Add(int64(-count))
}

// discard empties the queue.
func (p *partition) discard() {
	p.owner.group.backlog.Add(int64(-len(p.queue)))
	p.queue = nil
	p.dispatched = 0
	p.processable = 0
}
