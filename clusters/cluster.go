package clusters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/embedded"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

const (
	firstController = 101
	startTimeout    = 3 * time.Minute
)

// Options says what a cluster must be ready for, besides its Spec.
type Options struct {
	// Shaping lets links between nodes be delayed and throttled. It costs a hop for all their traffic.
	Shaping bool
	// Upgrades are the versions of Kafka that nodes may be restarted onto.
	Upgrades []string
	// Note, if set, is told of slow steps.
	Note func(string)
}

// Cluster is a running cluster. Its methods are safe for concurrent use.
type Cluster struct {
	host     Host
	spec     Spec
	options  Options
	settings map[string]string
	proxies  map[int32]*wire.Proxy
	admin    *admin.Client
	priming  sync.WaitGroup
	down     downtime
	forced   forcedSteps
	// One of these is set.
	docker   *dockerNodes
	fake     *embedded.Cluster
	external *external

	mu sync.Mutex
	// silenced counts, for each node, the injuries that keep it from answering.
	silenced map[int32]int
	// injuries counts those that are not repaired.
	injuries int
	spent    bool
	// wiped says that some broker has had a new disk.
	wiped bool
}

// Start starts a cluster and waits until every broker serves. After an error nothing is left.
func Start(ctx context.Context, h Host, s Spec, o Options) (*Cluster, error) {
	if why := h.Cannot(s); why != "" {
		return nil, errors.New(why)
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	if h.Kind == Docker {
		return startDocker(ctx, h.For(s), s, o)
	}
	if h.Kind == External {
		return startExternal(ctx, h, o)
	}
	return launch(ctx, h, s, o, func(c *Cluster) (err error) {
		c.settings = groupSettings()
		maps.Copy(c.settings, s.Config)
		c.fake, err = embedded.Start(c.proxies, c.settings)
		return err
	})
}

func newCluster(h Host, s Spec, o Options) *Cluster {
	return &Cluster{host: h, spec: s, options: o, settings: map[string]string{}, proxies: map[int32]*wire.Proxy{}, silenced: map[int32]int{}}
}

// open opens the proxies, has boot put brokers behind them, and has ready wait for those. After an
// error nothing is left.
func (c *Cluster) open(boot, ready func() error) (_ *Cluster, err error) {
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	addresses := map[int32]string{}
	for _, id := range c.Brokers() {
		proxy, err := wire.Listen()
		if err != nil {
			return nil, err
		}
		c.proxies[id], addresses[id] = proxy, proxy.Addr().String()
	}
	if err := boot(); err != nil {
		return nil, err
	}
	if c.admin, err = admin.New(addresses, c.Direct); err != nil {
		return nil, err
	}
	if err := ready(); err != nil {
		return nil, err
	}
	return c, nil
}

// launch opens a cluster of Ordeal's own, whose nodes boot starts.
func launch(ctx context.Context, h Host, s Spec, o Options, boot func(*Cluster) error) (*Cluster, error) {
	c := newCluster(h, s, o)
	return c.open(func() error { return boot(c) }, func() error {
		// Asking brokers that are still starting takes processor time from them, so one is asked first.
		if err := c.await(ctx, startTimeout, func(ctx context.Context) error {
			if len(c.admin.Survey(ctx, c.Brokers()[:1])) == 0 {
				return errors.New("broker 1 does not answer")
			}
			return c.replicated(ctx)
		}); err != nil {
			return c.explainStart(ctx, err)
		}
		c.priming.Go(func() { c.admin.OrderProducerIDs(ctx, c.Brokers()) })
		return nil
	})
}

// Host says what the cluster runs on, with the version that the brokers of a named image announced.
func (c *Cluster) Host() Host { return c.host }

// Settings returns the broker settings and feature levels that differ from Kafka's defaults.
func (c *Cluster) Settings() map[string]string {
	settings := maps.Clone(c.settings)
	maps.Copy(settings, c.spec.Features)
	return settings
}

// Brokers returns the brokers' node ids, in order.
func (c *Cluster) Brokers() []int32 {
	if c.external != nil {
		return slices.Sorted(maps.Keys(c.external.addresses))
	}
	return ids(1, c.spec.Brokers)
}

// Controllers returns the node ids of the controllers or of ZooKeeper. Only a cluster in Docker has any.
func (c *Cluster) Controllers() []int32 {
	if c.host.Kind != Docker {
		return nil
	}
	return ids(firstController, c.spec.Controllers)
}

func ids(first int32, count int) []int32 {
	nodes := make([]int32, count)
	for i := range nodes {
		nodes[i] = first + int32(i)
	}
	return nodes
}

// Name returns a node's name for a person, such as "broker 2".
func (c *Cluster) Name(node int32) string {
	if c.docker == nil {
		return fmt.Sprintf("broker %d", node)
	}
	return c.docker.Node(node).String()
}

// Seeds returns the addresses that the clients on trial bootstrap from.
func (c *Cluster) Seeds() []string {
	var seeds []string
	for _, id := range c.Brokers() {
		seeds = append(seeds, c.proxies[id].Addr().String())
	}
	return seeds
}

// Direct dials the broker that advertises addr, and not its proxy. It dials nothing else.
func (c *Cluster) Direct(ctx context.Context, _, addr string) (net.Conn, error) {
	for _, proxy := range c.proxies {
		if proxy.Addr().String() == addr || c.external != nil && proxy.Upstream() == addr {
			return proxy.Dial(ctx)
		}
	}
	return nil, fmt.Errorf("%s is not a broker of this cluster", addr)
}

// Dead is closed when a node has died by itself, or the Docker daemon has gone. Death then says how.
func (c *Cluster) Dead() <-chan struct{} {
	if c.docker == nil {
		return nil
	}
	return c.docker.Dead()
}

// Death describes the first node that died by itself, with the end of its log, or is nil.
func (c *Cluster) Death() error {
	if c.docker == nil {
		return nil
	}
	return c.docker.Death()
}

// Serves says whether another run could use this cluster in place of a new one. That is so if it
// is what Start would give, and has had no injury that leaves a mark. The caller must still see it whole.
func (c *Cluster) Serves(h Host, s Spec, o Options) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.docker != nil && !c.spent && c.injuries == 0 && c.Death() == nil &&
		c.docker.asked == h.For(s) && c.options.Shaping == o.Shaping && slices.Equal(c.options.Upgrades, o.Upgrades) &&
		c.spec.Brokers == s.Brokers && c.spec.Controllers == s.Controllers && c.docker.zooKeeper == h.ZooKeeper(s) &&
		maps.Equal(c.spec.Config, s.Config) && maps.Equal(c.spec.Features, s.Features)
}

// SaveLogs writes what each node has logged since a time to a new file in dir, which it creates.
func (c *Cluster) SaveLogs(ctx context.Context, dir string, since time.Time) error {
	if c.external != nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	save := func(name string, copyTo func(io.Writer) error) error {
		file, err := os.OpenFile(filepath.Join(dir, name+".log"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		return errors.Join(copyTo(file), file.Close())
	}
	if c.fake != nil {
		return save("embedded", c.fake.Log)
	}
	var err error
	for _, id := range slices.Concat(c.Brokers(), c.Controllers()) {
		node := c.docker.Node(id)
		err = errors.Join(err, save(node.Name(), func(w io.Writer) error { return node.Log(ctx, since, w) }))
	}
	return err
}

// Close stops the cluster and removes all that was made for it.
func (c *Cluster) Close() (err error) {
	if c.external != nil {
		err = c.tidy()
	}
	if c.admin != nil {
		c.admin.Close()
		c.priming.Wait()
	}
	for _, proxy := range c.proxies {
		proxy.Close()
	}
	if c.fake != nil {
		c.fake.Close()
	}
	if c.docker != nil {
		return c.docker.close()
	}
	return err
}
