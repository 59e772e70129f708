package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// flap is a kind of fault. Its fields are the scenario keys that only this kind takes.
type flap struct {
	Resets int `yaml:"resets" json:"resets,omitempty" default:"3" min:"1" max:"100"`
}

func (flap) kind() kind {
	return kind{
		name:        "flap",
		summary:     "Resets a broker's client connections several times in a row.",
		keys:        map[string]string{"resets": "How many times the connections are reset during `for`."},
		target:      leader,
		duration:    300 * time.Millisecond,
		brokersOnly: true,
		awaitsSend:  true,
		mixable:     true,
	}
}

func (fl flap) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	brokers, err := f.aimAtServing(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	var proof clusters.Proof
	for range fl.Resets {
		active, err := f.Cluster.Intercept(brokers, clusters.Interception{Action: clusters.ResetConnections})
		if err != nil {
			return proof, err
		}
		reset, err := active.Repair(ctx)
		if err != nil {
			return proof, err
		}
		// One reset that met a connection is proof enough, since clients may be slow to reconnect.
		if !proof.Landed {
			proof = reset
		}
		// All the steps together must fit into `for`.
		if !wait.For(ctx, f.For/time.Duration(fl.Resets)) {
			return proof, ctx.Err()
		}
	}
	return proof, nil
}
