package clusters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

const startTimeout = 3 * time.Minute

// Start starts a cluster and waits until every broker serves. After an error nothing is left.
func Start(ctx context.Context, h Host, s Spec, o Options) (*Cluster, error) {
	if why := h.Cannot(s); why != "" {
		return nil, errors.New(why)
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	c := newCluster(h.backend(), h.For(s), s, o)
	if err := c.backend.start(ctx, c); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func newCluster(b backend, h Host, s Spec, o Options) *Cluster {
	return &Cluster{
		backend: b, host: h, spec: s, options: o, zooKeeper: h.ZooKeeper(s),
		settings: map[string]string{}, proxies: map[int32]*wire.Proxy{}, unresponsive: map[int32]int{},
	}
}

// openProxies opens a wire proxy for each broker. A proxy turns clients away until the back end gives it an upstream.
func (c *Cluster) openProxies(brokers []int32) (err error) {
	for _, id := range brokers {
		proxy, err := wire.Listen()
		if err != nil {
			return err
		}
		c.proxies[id] = proxy
	}
	c.admin, err = admin.New(c.proxyAddresses(), c.Direct)
	return err
}

// proxyAddresses returns the address that each broker must advertise.
func (c *Cluster) proxyAddresses() map[int32]string {
	addresses := map[int32]string{}
	for id, proxy := range c.proxies {
		addresses[id] = proxy.Addr().String()
	}
	return addresses
}

// awaitStart waits until the brokers that a back end has just started all serve.
func (c *Cluster) awaitStart(ctx context.Context) error {
	err := c.await(ctx, startTimeout, func(ctx context.Context) error {
		// Asking brokers that are still starting takes processor time from them, so one is asked first.
		if len(c.admin.Metadata(ctx, c.Brokers()[:1])) == 0 {
			return errors.New("broker 1 does not answer")
		}
		return c.replicated(ctx)
	})
	if err != nil {
		return fmt.Errorf("the cluster did not start: %w", err)
	}
	c.background.Go(func() { c.admin.PrefetchProducerIDs(ctx, c.Brokers()) })
	return nil
}

// Close stops the cluster and removes all that was made for it. For a view, that is only its proxies.
func (c *Cluster) Close() error {
	defer c.disconnect() // the back end may need the admin client
	if c.parent != nil {
		return nil
	}
	return c.backend.close()
}

func (c *Cluster) disconnect() {
	if c.admin != nil {
		c.admin.Close()
		c.background.Wait()
	}
	for _, proxy := range c.proxies {
		proxy.Close()
	}
}
