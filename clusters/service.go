package clusters

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// requestWindow is how long a service must read without making a type of request, to count as not making it.
	requestWindow = 3 * time.Second
	// othersGrace is how long a rule that has hit the service waits to hit Ordeal's clients too.
	othersGrace = 500 * time.Millisecond
)

// Taps returns the source of a run's taps, through which the user's service reaches the brokers.
func (c *Cluster) Taps(h *history.Writer, secrets *secret.Set) *tap.Taps {
	return tap.New(c.proxies, h, secrets.MaskMessage)
}

// AwaitService waits until the user's service makes a type of request, and says whether a fault on that type must hit
// the service. It need not if the service has never made one, or reads on without making one, as a sink that produces
// only when it starts does. One that does neither is in a rebalance or down, and is waited for until the limit.
func (c *Cluster) AwaitService(ctx context.Context, request string, limit time.Duration) (makesIt bool) {
	key, err := requestKey(request)
	if err != nil {
		return false
	}
	made := c.observed(kmsg.Key(key))
	if made == 0 {
		return false
	}
	for range max(1, limit/requestWindow) {
		fetches := c.observed(kmsg.Fetch)
		if wait.Until(ctx, requestWindow, func() bool { return c.observed(kmsg.Key(key)) != made }) {
			return true
		}
		if reads := c.observed(kmsg.Fetch) - fetches; reads > int64(2*len(c.proxies)) {
			return false
		}
	}
	return true
}

func (c *Cluster) observed(key kmsg.Key) (count int64) {
	for _, proxy := range c.proxies {
		count += proxy.Observed(key)
	}
	return count
}

// beginForService is beginForAll with one rule for the service, and its like for Ordeal's clients. That waits for
// the first, since a service whose input is held up has no request to make.
func beginForService(
	service *wire.Rule, proxies []*wire.Proxy, h hits,
) (exhausted <-chan struct{}, end func(context.Context) Proof) {
	service.Clients = wire.ObservedClients
	others := service.Copy()
	others.Clients, others.After = wire.OtherClients, service
	service.Begin(proxies...)
	others.Begin(proxies...)
	both := make(chan struct{})
	ended := make(chan struct{})
	go func() {
		select {
		case <-service.Exhausted():
		case <-ended:
			return
		}
		select {
		case <-others.Exhausted():
		case <-time.After(othersGrace):
		}
		close(both)
	}()
	return both, func(ctx context.Context) Proof {
		close(ended)
		own := service.End(ctx)
		measured := h.describe(own + others.End(ctx))
		measured += fmt.Sprintf(", %d of them the application's%s", own, describeStandIns(service, others))
		return Proof{Landed: own > 0, Measured: measured}
	}
}
