package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type slowReceiver struct {
	Latency time.Duration `yaml:"latency" json:"latency,omitempty" default:"2s" min:"1ms" max:"1m"`
}

func (slowReceiver) kind() kind {
	return onReceiver(kind{
		name:     "slow-receiver",
		summary:  "Makes the HTTP receiver answer late. A call takes effect as it arrives.",
		keys:     map[string]string{"latency": "How long each answer is held back."},
		duration: time.Second,
	}, history.WithholdsAnswers)
}

func (s slowReceiver) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.DelayAnswers(ctx, s.Latency, f.For))
}
