package nemesis

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

type lateRequest struct {
	Request string `yaml:"request" json:"request,omitempty" default:"Produce"`
	Count   int    `yaml:"count" json:"count,omitempty" default:"1" min:"1"`
}

func (l lateRequest) kind() kind {
	return kind{
		name:    "late-request",
		summary: "Resets a request's connection, and delivers the request to the broker later.",
		keys: map[string]string{
			"request": requestDescription,
			"count":   "How many requests each firing holds back.",
		},
		target:        all,
		duration:      2 * time.Second,
		validate:      func(Fault, Setup) error { return l.rule().Validate() },
		brokersOnly:   true,
		reach:         ownRun,
		awaitsSend:    true,
		skipIdleCheck: provesWork(l.Request),
		mixable:       true,
		hunt:          Traits{Needs: provoker(l.Request)},
		varyInHunt:    l.varyInHunt,
		variant:       l.Request,
	}
}

func (l lateRequest) rule() clusters.Interception {
	return clusters.Interception{Action: clusters.DeliverLate, Request: l.Request, Count: l.Count}
}

func (l lateRequest) varyInHunt(f Fault, s Setup, rng *rand.Rand) Fault {
	l.Request, l.Count, f.For = drawRequests(s, rng)
	f.Action = l
	return f
}

// fire starts the fault's time only when the requests have been caught, since that is how late they arrive.
func (l lateRequest) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	active, err := f.startIntercepting(ctx, l.rule())
	if err != nil {
		return clusters.Proof{}, err
	}
	wait.Closed(ctx, active.Exhausted(), aimTimeout)
	return f.hold(ctx, active)
}
