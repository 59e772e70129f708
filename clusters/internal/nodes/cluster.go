package nodes

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/clusters/internal/storage"
)

// Config describes a cluster.
type Config struct {
	// Image holds Kafka.
	Image image.Image
	// Advertised holds the address that each broker gives to clients, by node id.
	Advertised map[int32]string
	// Controllers are the ids of the controllers, or of the one ZooKeeper.
	Controllers []int32
	ZooKeeper   bool
	// Settings are the properties of every Kafka node, besides its wiring.
	Settings map[string]string
	// OwnSettings outrank them, by node id.
	OwnSettings map[int32]map[string]string
	Features    map[string]int
	// Relay sends the traffic between nodes through their agents, which can then shape it.
	Relay bool
	// Clocks lets the brokers' clocks be shifted, and Syncs lets the nodes' flushes be delayed and failed.
	Clocks, Syncs bool
	// DiskBytes, unless it is zero, gives each broker a disk of its own of that size, in memory.
	DiskBytes int64
	// Training prepares the cluster for WriteArchive.
	Training bool
	// Note reports a slow step.
	Note func(string)
	// Restarted reports a restart that no fault asked for.
	Restarted func(string)
}

// Nodes returns the brokers by id, and then the controllers. They lack a Host and Settings.
func (c Config) Nodes() (all []nodeconfig.Node) {
	for _, id := range slices.Sorted(maps.Keys(c.Advertised)) {
		all = append(all, nodeconfig.Node{ID: id, Role: nodeconfig.Broker, Advertised: c.Advertised[id]})
	}
	role := nodeconfig.Controller
	if c.ZooKeeper {
		role = nodeconfig.ZooKeeper
	}
	for _, id := range c.Controllers {
		all = append(all, nodeconfig.Node{ID: id, Role: role})
	}
	return all
}

// HasOwnDisk says whether a node's folder must be a tmpfs of DiskBytes.
func (c Config) HasOwnDisk(n nodeconfig.Node) bool {
	return n.Role == nodeconfig.Broker && c.DiskBytes > 0
}

// Cluster is a set of nodes, and all that was made for them.
type Cluster struct {
	config    Config
	runtime   Runtime
	clusterID string
	nodes     map[int32]*Node

	// ctx lasts until Close, and bounds the goroutines in watchers.
	ctx      context.Context
	cancel   context.CancelFunc
	watchers sync.WaitGroup

	death    error
	dead     chan struct{}
	deadOnce sync.Once
}

func newCluster(ctx context.Context, r Runtime, config Config) *Cluster {
	c := &Cluster{
		config: config, runtime: r, clusterID: storage.NewUUID(),
		nodes: map[int32]*Node{}, dead: make(chan struct{}),
	}
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for _, n := range config.Nodes() {
		c.nodes[n.ID] = newNode(c, n)
	}
	return c
}

// Node returns a node by its id.
func (c *Cluster) Node(id int32) *Node { return c.nodes[id] }

// Dead is closed when a node has died by itself. Death then says how.
func (c *Cluster) Dead() <-chan struct{} { return c.dead }

// Death describes the first node that died by itself, or is nil.
func (c *Cluster) Death() error {
	select {
	case <-c.dead:
		return c.death
	default:
		return nil
	}
}

func (c *Cluster) die(err error) {
	c.deadOnce.Do(func() {
		c.death = err
		close(c.dead)
	})
}

// Close removes all that the cluster made.
func (c *Cluster) Close() error {
	c.cancel()
	c.watchers.Wait()
	return c.runtime.Close()
}
