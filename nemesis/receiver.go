package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

// Receiver is the part of a Workload that takes the application's HTTP calls. Each method holds its fault for lasts,
// or until a call has met it.
type Receiver interface {
	DelayAnswers(ctx context.Context, latency, lasts time.Duration) (landed bool, measured string)
	RefuseCalls(ctx context.Context, lasts time.Duration) (landed bool, measured string)
	DropAnswers(ctx context.Context, lasts time.Duration) (landed bool, measured string)
}

// onReceiver completes the kind of a fault on the receiver. Its lack is no mistake of the scenario's, so that a
// standard list of faults can have it as optional.
func onReceiver(k kind, does history.Trait) kind {
	k.reach = ownRun
	k.evidence = []history.Trait{does}
	k.unsupported = func(_ clusters.Host, s Setup) string {
		if err := s.Workload.CheckReceiver(); err != nil {
			return k.name + " does not apply, because " + err.Error()
		}
		return ""
	}
	return k
}
