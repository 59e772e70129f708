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

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

// Cluster is a running cluster. Its methods are safe for concurrent use.
type Cluster struct {
	backend backend
	// parent is the cluster of which this is a view, or nil. See Share.
	parent *Cluster
	// host has what the back end learned while it started.
	host      Host
	spec      Spec
	options   Options
	zooKeeper bool
	settings  map[string]string

	proxies map[int32]*wire.Proxy
	admin   *admin.Client
	// background holds the work that Close waits for.
	background sync.WaitGroup
	down       downtime
	recovery   recoverySteps

	mu           sync.Mutex
	activeFaults int
	// unresponsive counts, for each node, the faults that keep it from answering.
	unresponsive map[int32]int
	// altered says that a fault has changed the cluster for good, and wiped that one gave a broker a new disk.
	altered, wiped bool
	// topics are those that a view has created.
	topics []string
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
func (c *Cluster) Brokers() []int32 { return slices.Sorted(maps.Keys(c.proxies)) }

// Controllers returns the node ids of the controllers or of ZooKeeper, if the host has [Controllers].
func (c *Cluster) Controllers() []int32 {
	if b, ok := c.backend.(controllerHost); ok {
		return b.controllers()
	}
	return nil
}

// Name returns a node's name for a person, such as "broker 2".
func (c *Cluster) Name(node int32) string {
	n := nodeconfig.Node{ID: node, Role: nodeconfig.Broker}
	if slices.Contains(c.Controllers(), node) {
		n.Role = nodeconfig.Controller
		if c.zooKeeper {
			n.Role = nodeconfig.ZooKeeper
		}
	}
	return n.String()
}

// Seeds returns the addresses that the workload's clients bootstrap from.
func (c *Cluster) Seeds() []string {
	var seeds []string
	for _, id := range c.Brokers() {
		seeds = append(seeds, c.proxies[id].Addr().String())
	}
	return seeds
}

// Direct dials the broker that advertises addr, and not its proxy. It dials nothing else.
func (c *Cluster) Direct(ctx context.Context, network, addr string) (net.Conn, error) {
	for _, proxy := range c.proxies {
		if proxy.Addr().String() == addr || proxy.Upstream() == addr {
			return proxy.Dial(ctx)
		}
	}
	if c.parent != nil {
		return c.parent.Direct(ctx, network, addr)
	}
	return nil, fmt.Errorf("%s is not a broker of this cluster", addr)
}

// Address returns where a broker itself listens.
func (c *Cluster) Address(broker int32) string {
	if proxy := c.proxies[broker]; proxy != nil {
		return proxy.Upstream()
	}
	return ""
}

// Dead is closed when a node has died by itself, or the back end has lost it. Death then says how.
func (c *Cluster) Dead() <-chan struct{} {
	if m, ok := c.backend.(monitor); ok {
		return m.dead()
	}
	return nil
}

// Death describes the first node that died by itself, with the end of its log, or is nil.
func (c *Cluster) Death() error {
	if m, ok := c.backend.(monitor); ok {
		return m.death()
	}
	return nil
}

// Reusable says whether a later run could use this cluster in place of a new one with the same [Config]. That is so
// if no fault has changed it for good. The caller must still wait until it is healthy.
func (c *Cluster) Reusable() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.backend.info().reusable && !c.altered && c.activeFaults == 0 && c.Death() == nil
}

// SaveLogs writes what each node has logged since a time to a new file in dir, which it creates. It does
// nothing if the back end has no logs.
func (c *Cluster) SaveLogs(ctx context.Context, dir string, since time.Time) error {
	source, ok := c.backend.(logSource)
	if !ok {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var copies errgroup.Group
	for name, copyTo := range source.logs(ctx, since) {
		copies.Go(func() error { return saveLog(filepath.Join(dir, name+".log"), copyTo) })
	}
	return copies.Wait()
}

func saveLog(path string, copyTo func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(copyTo(file), file.Close())
}
