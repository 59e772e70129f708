package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// reset applies auto.offset.reset to a partition whose fetch gave OFFSET_OUT_OF_RANGE. franz-go's own
// reset is not always reported, and below the start of a log it ignores "latest".
func (m *member) reset(place Place) {
	ctx, cancel := context.WithTimeout(m.life, commitTimeout)
	defer cancel()
	at, err := m.resetOffset(ctx, place)
	if err != nil {
		m.trouble.Store(&err) // the next fetch brings the error again
		return
	}
	m.state.Lock()
	defer m.state.Unlock()
	p := m.parts[place]
	if p == nil {
		return
	}
	if m.session != nil { // it holds no records between polls, and takes the new offset as committed
		p.begin(at)
	} else { // the new position counts as reached once the records in hand are finished
		marker := &item{epoch: -1, offset: at - 1}
		p.polled, p.queue = marker.next(), append(p.queue, marker)
		if m.Spec.Commit != spec.BeforeProcessing {
			p.cleared = len(p.queue)
		}
		m.backlog.Add(1)
	}
	m.History.Record(m.seek(p, at))
	m.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{p.Topic: {p.Partition: p.polled}})
}

// resetOffset returns the offset that auto.offset.reset names.
func (m *member) resetOffset(ctx context.Context, place Place) (int64, error) {
	admin := kadm.NewClient(m.client)
	list := admin.ListEndOffsets
	if m.Spec.Config.OffsetReset != spec.Latest {
		list = admin.ListStartOffsets
	} else if m.Spec.Config.Isolation == spec.ReadCommitted {
		list = admin.ListCommittedOffsets
	}
	listed, err := list(ctx, place.Topic)
	if at, found := listed.Lookup(place.Topic, place.Partition); found && at.Err == nil {
		return at.Offset, nil
	}
	return 0, errors.Join(fmt.Errorf("the %s offset of partition %d of %s is not known",
		m.Spec.Config.OffsetReset, place.Partition, place.Topic), err)
}

// expectJump notes that a driver's library has reset its position in these partitions. Records from
// before may still come, so the Seek is recorded when the offsets jump.
func (m *member) expectJump(parts []*partition) {
	m.state.Lock()
	defer m.state.Unlock()
	for _, p := range parts {
		p.resetting = true
	}
}

func (m *member) seek(p *partition, offset int64) history.Event {
	return history.Event{Type: history.Seek, Client: m.self, Topic: p.topic, Partition: p.Partition, Offset: offset}
}
