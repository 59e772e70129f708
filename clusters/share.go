package clusters

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

// Share returns a view of the cluster for one of several runs that use it at once. The view has proxies of its own,
// and its metadata and health are those of the topics that it has created. It refuses faults on nodes and on the
// links between them. Closing it leaves the cluster running, with those topics.
func (c *Cluster) Share() (_ *Cluster, err error) {
	view := newCluster(c.backend, c.host, c.spec, c.options)
	view.parent = c
	view.zooKeeper = c.zooKeeper
	view.settings = c.settings
	view.proxies, err = wire.Fork(c.proxies)
	if err != nil {
		return nil, err
	}
	view.admin, err = admin.New(c.proxyAddresses(), c.Direct)
	if err != nil {
		view.disconnect()
		return nil, err
	}
	view.admin.Only = view.createdTopics
	return view, nil
}

// noteTopics makes topics part of a view, before they are created.
func (c *Cluster) noteTopics(names []string) {
	if c.parent == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics = append(c.topics, names...)
}

func (c *Cluster) createdTopics() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.topics)
}

// reachesNodes says whether a fault that needs the capability acts on more than a topic.
func reachesNodes(c Capability) bool { return c != Topology && c != Replication }

// Config is all that decides what [Start] gives.
type Config struct {
	Host    Host
	Spec    Spec
	Options Options
}

// Equal says whether a cluster that was started for one serves for the other.
func (c Config) Equal(other Config) bool {
	a, b := c.Spec, other.Spec
	return c.Host.For(a) == other.Host.For(b) && c.Host.ZooKeeper(a) == other.Host.ZooKeeper(b) &&
		a.Brokers == b.Brokers && a.Controllers == b.Controllers && slices.Equal(a.Racks, b.Racks) &&
		maps.Equal(a.Config, b.Config) && maps.Equal(a.Features, b.Features) &&
		c.Options.equal(other.Options)
}

// nodesPerCore is how many nodes a core keeps to their time-outs under load.
const nodesPerCore = 2

// Room is what a machine has for runs and their clusters.
type Room struct {
	Cores int
	// Nodes is how many all clusters together may have. It is zero where Ordeal starts none.
	Nodes int
}

// Room measures this machine, within the limits of its cgroup, and the one that runs the nodes.
func (h Host) Room(ctx context.Context) (Room, error) {
	cores := runtime.GOMAXPROCS(0)
	if h.Shared() {
		return Room{Cores: cores}, nil
	}
	machine, ok := h.backend().(machineHost)
	if !ok {
		return Room{Cores: cores, Nodes: cores * nodesPerCore}, nil
	}
	theirs, nodes, err := machine.room(ctx)
	cores = min(cores, theirs)
	return Room{Cores: cores, Nodes: min(nodes, cores*nodesPerCore)}, err
}
