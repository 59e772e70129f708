package nemesis

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
)

type injectError struct {
	Request string `yaml:"request" json:"request,omitempty" default:"Produce"`
	Error   string `yaml:"error" json:"error,omitempty"`
	Count   int    `yaml:"count" json:"count,omitempty" min:"1"`
}

func (i injectError) kind() kind {
	return kind{
		name:    "inject-error",
		summary: "Answers a request with an error. The broker never sees the request.",
		keys: map[string]string{
			"request": requestDescription,
			"error":   "Kafka's name of the error, such as NOT_ENOUGH_REPLICAS. The default is one that clients retry.",
			"count":   countDescription,
		},
		target:        all,
		moreDefaults:  i.moreDefaults,
		validate:      func(Fault, Setup) error { return i.rule().Validate() },
		brokersOnly:   true,
		reach:         ownRun,
		awaitsSend:    true,
		skipIdleCheck: provesWork(i.Request),
		mixable:       true,
		varyInHunt:    i.varyInHunt,
		variant:       i.Request + " " + i.Error,
	}
}

func (i injectError) rule() clusters.Interception {
	return clusters.Interception{Action: clusters.InjectError, Request: i.Request, Count: i.Count, Error: i.Error}
}

func (i injectError) moreDefaults(f Fault) Fault {
	i.Error = cmp.Or(i.Error, retriableErrors(i.Request)[0])
	i.Count = cmp.Or(i.Count, defaultCount(f))
	f.Action = i
	return f
}

func (i injectError) varyInHunt(f Fault, s Setup, rng *rand.Rand) Fault {
	i.Request, i.Count, f.For = drawRequests(s, rng)
	i.Error = pick(rng, retriableErrors(i.Request))
	f.Action = i
	return f
}

// retriableErrors returns errors that a broker really gives to a request which it has not acted on, and that a
// client must retry. The first is the default.
func retriableErrors(request string) []string {
	switch strings.ToLower(request) {
	case "produce":
		return []string{"NOT_ENOUGH_REPLICAS", "NOT_LEADER_OR_FOLLOWER", "REQUEST_TIMED_OUT", "KAFKA_STORAGE_ERROR"}
	case "fetch", "listoffsets":
		return []string{"NOT_LEADER_OR_FOLLOWER", "KAFKA_STORAGE_ERROR"}
	case "endtxn":
		return []string{"COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "CONCURRENT_TRANSACTIONS"}
	}
	return []string{"COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "COORDINATOR_LOAD_IN_PROGRESS"}
}

func (i injectError) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.intercept(ctx, i.rule())
}
