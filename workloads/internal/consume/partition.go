package consume

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// Compare orders places by topic and partition.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Topic, other.Topic), cmp.Compare(p.Partition, other.Partition))
}

func (p Place) set() map[string][]int32 { return map[string][]int32{p.Topic: {p.Partition}} }

// item is a record that was polled. Its Record is zero for a transaction's marker.
type item struct {
	record.Record
	topic     history.Name
	partition int32
	epoch     int32
	offset    int64
	// ready is the earliest time to process it.
	ready time.Time
	done  bool
}

func newItem(r *kgo.Record, topic history.Name) *item {
	it := &item{topic: topic, partition: r.Partition, epoch: r.LeaderEpoch, offset: r.Offset}
	if !r.Attrs.IsControl() {
		it.Record = record.Get(r.Value)
	}
	return it
}

func (it *item) next() kgo.EpochOffset {
	return kgo.EpochOffset{Epoch: it.epoch, Offset: it.offset + 1}
}

// partition is one member's hold on one partition, from its assignment until it is taken away.
// The member's mutex guards it.
type partition struct {
	Place
	topic history.Name
	owner *member
	// queue begins with the first record that is not finished.
	queue []*item
	// handed of those have gone to workers, who are busy with some. cleared may be processed.
	handed, busy, cleared int
	// polled follows the last record polled, and finished the last before the queue.
	polled, finished kgo.EpochOffset
	committed        int64
	// reached is what Group.Positions reports, or -1.
	reached atomic.Int64
	// retry is when the first record, which failed, is tried again.
	retry           time.Time
	paused, dropped bool
	// resetting says that a driver has told of a reset, and that its offsets have not jumped yet.
	resetting bool
}

// begin sets the position.
func (p *partition) begin(offset int64) {
	p.polled = kgo.EpochOffset{Epoch: -1, Offset: offset}
	p.finished, p.committed = p.polled, offset
	p.reached.Store(offset)
}

// advance takes the finished records off the front of the queue.
func (p *partition) advance() {
	count := 0
	for ; count < len(p.queue) && p.queue[count].done; count++ {
		p.finished = p.queue[count].next()
	}
	p.queue, p.handed, p.cleared = p.queue[count:], max(p.handed-count, 0), p.cleared-count
	if count > 0 && p.owner.session == nil { // a transaction may yet take them back
		p.reached.Store(p.finished.Offset)
	}
	p.owner.backlog.Add(int64(-count))
}

// forget empties the queue.
func (p *partition) forget() {
	p.owner.backlog.Add(int64(-len(p.queue)))
	p.queue, p.handed, p.cleared = nil, 0, 0
}
