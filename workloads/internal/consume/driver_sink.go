package consume

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

// lookUpSink notes how much of a newly assigned partition the sink has. With `commit: in-sink` the group stores no
// offsets, so a driver starts at the beginning, and not every library can seek. The caller holds m.mu.
func (m *member) lookUpSink(p *partition) {
	next, _, err := m.group.sink.Offset(p.Topic, p.Partition)
	if err != nil {
		m.env.Fail(fmt.Errorf("read the sink of %s: %w", m.spec.Name, err))
	}
	p.inSinkUpTo = next
}

// skipInSink returns the records from the first that the sink lacks. From then on nothing is skipped, so a library
// that goes back is seen to.
func (p *partition) skipInSink(records []*kgo.Record) []*kgo.Record {
	first := slices.IndexFunc(records, func(r *kgo.Record) bool { return r.Offset >= p.inSinkUpTo })
	if first < 0 {
		return nil
	}
	p.inSinkUpTo = 0
	return records[first:]
}
