package clusters

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// Capability is something that a back end may offer. Code asks for one, and never for a back end by name.
type Capability string

// The capabilities.
const (
	// Replication says that each replica has a log of its own, which can fall behind the leader's.
	Replication Capability = "replication"
	// Controllers says that controllers or ZooKeeper servers are nodes that a fault can target.
	Controllers Capability = "controllers"
	// Crashes says that a broker can be killed and brought back.
	Crashes Capability = "crashes"
	// Processes says that a node is a process that can be stopped in order, paused and upgraded.
	Processes Capability = "processes"
	// Network says that the links between nodes can be cut and slowed.
	Network Capability = "network"
	// Disks says that a node's disk can be wiped, lose its unflushed writes, be slow, fail and fill.
	Disks Capability = "disks"
	// Clocks says that a broker's clock can be set wrong.
	Clocks Capability = "clocks"
	// Topology says that Ordeal may add partitions, move leaders, trim logs and recreate topics.
	Topology Capability = "topology"
	// Racks says that Ordeal can give each broker a rack, by which Kafka places replicas and serves reads.
	Racks Capability = "racks"
)

// offers derives a capability from the interfaces that a back end implements.
func offers(b backend, c Capability) bool {
	switch c {
	case Replication:
		return is[replicator](b)
	case Controllers:
		return is[controllerHost](b)
	case Crashes:
		return is[processHost](b) || is[crashSimulator](b)
	case Processes:
		return is[processHost](b) && is[versionHost](b)
	case Network:
		return is[networkHost](b)
	case Disks:
		return is[processHost](b) && is[diskHost](b)
	case Clocks:
		return is[clockHost](b)
	case Topology:
		return is[topologyEditor](b)
	case Racks:
		return is[processHost](b) && is[replicator](b)
	}
	return false
}

func is[Interface any](b backend) bool {
	_, implements := b.(Interface)
	return implements
}

// replicator is a back end whose brokers replicate as Kafka's do. They need no help with that.
type replicator interface {
	replicates()
}

// controllerHost is a back end that runs the controllers, or ZooKeeper, as nodes of their own.
type controllerHost interface {
	controllers() []int32
}

// processHost is a back end whose nodes are processes. Faults overlap, so it counts the calls: a node runs again
// only when each stop has had its restart, and each pause its unpause, even one that returned an error. It starts
// each node with its part of Spec.ownSettings.
type processHost interface {
	// stop sends SIGTERM if orderly and SIGKILL if not, and waits for the exit status. That is the status of an
	// earlier stop if the node was down already.
	stop(ctx context.Context, node int32, orderly bool) (status int, already bool, err error)
	restart(ctx context.Context, node int32) error
	// reconfigure gives a stopped node these settings from its next start, over those that it has.
	reconfigure(ctx context.Context, node int32, settings map[string]string) error
	// pause freezes a node, now or when it next starts. The proof has landed if it is frozen now.
	pause(ctx context.Context, node int32) (Proof, error)
	unpause(ctx context.Context, node int32) error
}

// crashSimulator is a back end that has no processes to kill, and shows clients what a crash would.
type crashSimulator interface {
	crash(ctx context.Context, brokers []int32) repairFunc
}

// versionHost is a back end that runs the version or image of Kafka that its Host names.
type versionHost interface {
	// upgrade makes a stopped node run one of Options.Upgrades from its next start.
	upgrade(ctx context.Context, node int32, version string) error
	// loggedVersion is explained at [Cluster.LoggedVersion].
	loggedVersion(ctx context.Context, node int32, since time.Time) (string, error)
}

// networkHost is a back end that controls the traffic between its nodes.
type networkHost interface {
	// disruptLinks starts a fault in what reaches a node from its peers. It fills in the link's Peers.
	disruptLinks(ctx context.Context, node int32, peers []int32, link protocol.Link) (agent.HealFunc, error)
}

// diskHost is a back end that can change the disk of a node.
type diskHost interface {
	// slowSyncs delays each of a running node's flushes. It needs Options.Syncs.
	slowSyncs(ctx context.Context, node int32, latency time.Duration) (agent.HealFunc, error)
	// breakDisk fails a running node's flushes, or fills its disk, until the node exits, and then mends the disk. It
	// counts as a stop. logged is the error that the node reported, if any. It needs Options.Syncs or SmallDisks.
	breakDisk(ctx context.Context, node int32, fill bool) (status int, logged string, err error)
	// wipe gives a stopped node an empty disk, and returns the bytes of records that the old one held.
	wipe(ctx context.Context, node int32) (int64, error)
	// loseTail cuts unflushed bytes from its logs. It fills in the tail's Dir.
	loseTail(ctx context.Context, node int32, tail protocol.Tail) (protocol.Loss, error)
}

// clockHost is a back end that can set a broker's clock. It needs Options.Clocks.
type clockHost interface {
	// shiftClock moves the clock, which keeps its skew through restarts, and returns how far it is then ahead.
	shiftClock(ctx context.Context, node int32, by time.Duration) (time.Duration, error)
}

// topologyEditor is a back end whose partitions Ordeal may change. Each method asks once, and is called again
// until metadata shows the change.
type topologyEditor interface {
	// addPartitions grows a topic to total partitions. placement holds the replicas of the new ones, or is nil
	// if Kafka is to choose them.
	addPartitions(ctx context.Context, topic string, total int, placement [][]int32) error
	moveLeader(ctx context.Context, p Partition, to int32) error
}

// Has says whether clusters on this host offer all of these capabilities.
func (h Host) Has(needed ...Capability) bool {
	return offersAll(h.backend(), needed) && h.forbids(needed) == ""
}

func (h Host) forbids(needed []Capability) (why string) {
	if b, ok := h.backend().(restricted); ok {
		for _, c := range needed {
			why = cmp.Or(why, b.forbids(h, c))
		}
	}
	return why
}

func offersAll(b backend, needed []Capability) bool {
	return !slices.ContainsFunc(needed, func(c Capability) bool { return !offers(b, c) })
}

// Lacks returns "" if the host has all of these capabilities. Otherwise it returns the end of a sentence that
// says where to get them, such as "needs real Kafka in Docker".
func (h Host) Lacks(needed ...Capability) string {
	if h.Has(needed...) {
		return ""
	}
	return cmp.Or(h.forbids(needed), needs(func(b backend) bool { return offersAll(b, needed) }))
}

// needs names the back ends that fit, of those that Ordeal can start.
func needs(fits func(backend) bool) string {
	var titles []string
	for _, b := range backends() {
		if fits(b) && !b.info().shared && !b.info().guest {
			titles = append(titles, b.info().title)
		}
	}
	if len(titles) == 0 {
		return "needs what no kind of cluster offers"
	}
	return "needs " + strings.Join(titles, " or ")
}
