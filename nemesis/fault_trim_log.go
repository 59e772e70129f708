package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

type trimLog struct{}

func (t trimLog) kind() kind {
	return kind{
		name:       "trim-log",
		summary:    "Deletes all records that the topic has, as kafka-delete-records does.",
		noDuration: true,
		validate:   t.validate,
		needs:      []clusters.Capability{clusters.Topology},
		reach:      ownRun,
		evidence:   []history.Trait{history.TrimsLog},
		awaitsSend: true,
	}
}

func (trimLog) validate(_ Fault, s Setup) error {
	if s.Topic.OnlyCompacts(s.Cluster) {
		return keyerr.Errorf("kind",
			"Kafka trims no topic that is only compacted; set cleanup.policy to compact,delete")
	}
	return nil
}

func (trimLog) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return f.Cluster.TrimLog(ctx, f.Topics[0])
}
