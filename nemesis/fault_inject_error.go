package nemesis

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/ordeal-harness/ordeal/clusters"
)

type injectError struct {
	Request string `yaml:"request" json:"request,omitempty" default:"Produce"`
	Error   string `yaml:"error" json:"error,omitempty"`
	Timing  string `yaml:"timing" json:"timing,omitempty" enum:"before-write,after-write"`
	Count   int    `yaml:"count" json:"count,omitempty" min:"1"`
}

func (i injectError) kind() kind {
	return kind{
		name:    "inject-error",
		summary: "Answers a request with an error that a broker could give to it.",
		keys: map[string]string{
			"request": requestDescription,
			"error":   "Kafka's name of the error, such as NOT_ENOUGH_REPLICAS. The default is one that clients retry.",
			"timing": "Whether the broker carries the request out first. " +
				"By default it does so only for an error that always follows a write.",
			"count": countDescription,
		},
		target:        all,
		moreDefaults:  i.moreDefaults,
		validate:      func(Fault, Setup) error { return i.rule().Validate() },
		brokersOnly:   true,
		reach:         ownRun,
		awaitsSend:    true,
		skipIdleCheck: provesWork(i.Request),
		mixable:       true,
		hunt:          Traits{Needs: provoker(i.Request), Favoured: true},
		varyInHunt:    i.varyInHunt,
		variant:       i.Request + " " + i.Error + " " + i.Timing,
	}
}

func (i injectError) rule() clusters.Interception {
	return clusters.Interception{
		Action: clusters.InjectError, Request: i.Request, Count: i.Count, Error: i.Error, Timing: i.Timing,
	}
}

func (i injectError) moreDefaults(f Fault) Fault {
	i.Error = cmp.Or(i.Error, cmp.Or(clusters.RetriableErrors(i.Request)...))
	i.Count = cmp.Or(i.Count, defaultCount(f))
	f.Action = i
	return f
}

func (i injectError) varyInHunt(f Fault, s Setup, rng *rand.Rand) Fault {
	i.Request, i.Count, f.For = drawRequests(s, rng)
	i.Error = pick(rng, clusters.RetriableErrors(i.Request))
	i.Timing = pick(rng, []string{"", "", "", clusters.AfterWrite})
	if i.rule().Validate() != nil {
		i.Timing = ""
	}
	f.Action = i
	return f
}

func (i injectError) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.intercept(ctx, i.rule())
}
