package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type recreateTopic struct{}

func (recreateTopic) kind() kind {
	return kind{
		name:       "recreate-topic",
		summary:    "Deletes the topic, and creates it again with the same settings.",
		duration:   200 * time.Millisecond,
		needs:      []clusters.Capability{clusters.Topology},
		evidence:   []history.Trait{history.RecreatesTopic},
		awaitsSend: true,
	}
}

func (recreateTopic) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return f.Cluster.RecreateTopic(ctx, f.Topics[0], f.Setup.Topic, f.For)
}
