package consume

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// readCorrections keeps what the replay topic holds, by the id of the record that it corrects.
func (g *Group) readCorrections() {
	label := g.Spec.Name + " replay reader"
	topic := spec.ReplayTopic(g.env.Topic)
	reader, err := g.env.HarnessClient(g.ctx, label,
		kgo.ConsumeTopics(topic),
		kgo.FetchMaxWait(spec.Millis(g.Spec.Config.FetchMaxWait)),
	)
	if err != nil {
		g.env.Fail(fmt.Errorf("start the replay reader: %w", err))
		return
	}
	defer reader.Close()

	h := g.env.History
	for g.ctx.Err() == nil {
		op := g.env.Ops.Add(1)
		for _, r := range reader.PollFetches(g.ctx).Records() {
			poll := g.pollEvent(h.Name(label), op, h.Name(topic), r)
			h.Record(poll)
			correction := newItem(r, poll.Topic)
			g.corrections.LoadOrStore(correction.Origin, correction)
		}
	}
}

// MetUndecodable says whether a member has failed to decode this record.
func (g *Group) MetUndecodable(id uint64) bool {
	_, met := g.undecodable.Load(id)
	return met
}
