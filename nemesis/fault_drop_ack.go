package nemesis

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type dropAck struct {
	Request string `yaml:"request" json:"request,omitempty" default:"Produce"`
	Count   int    `yaml:"count" json:"count,omitempty" min:"1"`
}

func (d dropAck) kind() kind {
	return kind{
		name:          "drop-ack",
		summary:       "Lets a request succeed, and resets the connection in place of the response.",
		keys:          map[string]string{"request": requestDescription, "count": countDescription},
		target:        all,
		moreDefaults:  d.moreDefaults,
		validate:      func(Fault, Setup) error { return d.rule().Validate() },
		brokersOnly:   true,
		reach:         ownRun,
		evidence:      []history.Trait{history.DropsAcks},
		hunt:          Traits{Causes: OnRepair, Needs: provoker(d.Request)},
		awaitsSend:    true,
		skipIdleCheck: provesWork(d.Request),
		mixable:       true,
		varyInHunt:    d.varyInHunt,
		variant:       d.Request,
	}
}

func (d dropAck) rule() clusters.Interception {
	return clusters.Interception{Action: clusters.DropResponse, Request: d.Request, Count: d.Count}
}

func (d dropAck) moreDefaults(f Fault) Fault {
	d.Count = cmp.Or(d.Count, defaultCount(f))
	f.Action = d
	return f
}

func (d dropAck) varyInHunt(f Fault, s Setup, rng *rand.Rand) Fault {
	d.Request, d.Count, f.For = drawRequests(s, rng)
	f.Action = d
	return f
}

func (d dropAck) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.intercept(ctx, d.rule())
}
