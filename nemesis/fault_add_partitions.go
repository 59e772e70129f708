package nemesis

import (
	"context"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// addPartitions is not mixable: it moves keys, which a safe set-up need not survive.
type addPartitions struct {
	To int `yaml:"to" json:"to,omitempty" min:"1" max:"1000"`
}

func (a addPartitions) kind() kind {
	return kind{
		name:       "add-partitions",
		summary:    "Adds partitions to the topic.",
		reach:      ownRun,
		keys:       map[string]string{"to": "The new number of partitions."},
		noDuration: true,
		validate:   a.validate,
		needs:      []clusters.Capability{clusters.Topology},
		partitions: a.To,
		evidence:   []history.Trait{history.AddsPartitions},
		awaitsSend: true,
	}
}

func (a addPartitions) validate(f Fault, s Setup) error {
	before := s.Topic.Partitions
	switch {
	case f.Every > 0:
		return keyerr.Errorf("every", "a topic reaches a number of partitions only once; list a fault for each step")
	case a.To == 0:
		return keyerr.Errorf("kind", "add-partitions needs `to`, the new number of partitions, such as %d", 2*before)
	case a.To <= before:
		return keyerr.Errorf("to", "the topic has %d partitions by then, and Kafka can only add; write more than %d",
			before, before)
	}
	return nil
}

func (a addPartitions) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(fmt.Sprintf("to %d partitions", a.To))
	var added clusters.Proof
	landed, measured, err := f.Workload.Grow(ctx, func() (err error) {
		added, err = f.Cluster.AddPartitions(ctx, f.Topics[0], a.To, f.Setup.replicas())
		return err
	})
	return added.And(clusters.Proof{Landed: landed, Measured: measured}), err
}
