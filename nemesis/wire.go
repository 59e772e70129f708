package nemesis

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// The descriptions of keys that several faults on client requests take.
const (
	requestDescription = "The type of request, such as Produce, OffsetCommit or EndTxn."
	countDescription   = "How many requests each firing hits. The default is all during `for`, or one without that."
)

// serviceTimeout covers a service that sends only when it commits, as Kafka Streams does every 30 s for an aggregate.
const serviceTimeout = 45 * time.Second

// intercept applies a rule of the wire proxy to the target's client traffic. It ends after the fault's time, or
// sooner if the rule has a count and has hit that many requests.
func (f *firing) intercept(ctx context.Context, rule clusters.Interception) (clusters.Proof, error) {
	active, err := f.startIntercepting(ctx, rule)
	if err != nil {
		return clusters.Proof{}, err
	}
	if rule.Count == 0 {
		return f.hold(ctx, active)
	}
	wait.Closed(ctx, active.Exhausted(), cmp.Or(f.For, aimTimeout))
	return active.Repair(ctx)
}

// startIntercepting puts a rule in force. One that must hit the user's service returns when it has, so that the fault's
// time is not spent between two of the service's requests.
func (f *firing) startIntercepting(ctx context.Context, rule clusters.Interception) (*clusters.ActiveFault, error) {
	owed := strings.EqualFold(rule.Request, "Produce") && f.Setup.Workload.CheckServiceProduces() == nil
	rule.Service = owed || f.Cluster.AwaitService(ctx, rule.Request, aimTimeout)
	brokers, err := f.aimAtServing(ctx)
	if err != nil {
		return nil, err
	}
	active, err := f.Cluster.Intercept(brokers, rule)
	if err == nil && rule.Service {
		wait.Closed(ctx, active.Met(), serviceTimeout)
	}
	return active, err
}

// defaultCount is one request, unless the fault has a time during which it hits them all.
func defaultCount(f Fault) int {
	if f.For == 0 {
		return 1
	}
	return 0
}

// provesWork says whether hitting a type of request shows that the target had work. Clients send those that are listed
// about empty partitions too, and "" stands for every type.
func provesWork(request string) bool {
	idle := []string{"", "fetch", "sharefetch", "listoffsets", "offsetforleaderepoch"}
	return !slices.Contains(idle, strings.ToLower(request))
}

// provoker returns the kind of fault that makes clients send a type of request, if they do not while all is well.
func provoker(request string) string {
	switch request {
	case "JoinGroup", "SyncGroup", "OffsetFetch", "FindCoordinator", "Metadata":
		return "scale-consumers"
	case "InitProducerID":
		return "crash-producer"
	}
	return ""
}

// drawRequests draws, for a hunt, which requests a fault hits, how many, and for how long.
func drawRequests(s Setup, rng *rand.Rand) (request string, count int, duration time.Duration) {
	requests := []string{"Fetch", "Fetch", "InitProducerID"}
	if s.Workload.CheckShareGroup() == nil {
		requests = []string{"ShareFetch", "ShareAcknowledge", "ShareAcknowledge", "ShareGroupHeartbeat"}
	} else if s.Workload.CheckGroupCoordinator() == nil {
		requests = append(requests, "OffsetCommit", "OffsetCommit", "OffsetFetch", "OffsetFetch",
			"Heartbeat", "JoinGroup", "SyncGroup", "FindCoordinator", "Metadata")
	}
	if s.Workload.CheckTransactions() == nil {
		requests = append(requests, "EndTxn", "EndTxn", "EndTxn", "EndTxn", "InitProducerID", "InitProducerID")
	}
	request = "Produce" // Most that a client can get wrong, it gets wrong there.
	if rng.IntN(5) < 2 {
		request = pick(rng, requests)
	}
	count = pick(rng, []int{1, 1, 3})
	duration = pick(rng, []time.Duration{500 * time.Millisecond, time.Second})
	return request, count, duration
}
