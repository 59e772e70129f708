package clusters

import "slices"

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
	// Disks says that a node's disk can be wiped, or lose its unflushed writes.
	Disks Capability = "disks"
	// Topology says that Ordeal may add partitions and move leaders.
	Topology Capability = "topology"
)

// Has says whether clusters on this host offer all of these capabilities.
func (h Host) Has(needed ...Capability) bool {
	offered := map[string][]Capability{
		Docker:   {Replication, Controllers, Crashes, Processes, Network, Disks, Topology},
		Embedded: {Crashes, Topology},
		External: {Replication},
	}[h.Kind]
	return !slices.ContainsFunc(needed, func(c Capability) bool { return !slices.Contains(offered, c) })
}

// Shared says that the cluster is not Ordeal's own: others may use it, and it outlives the run.
func (h Host) Shared() bool { return h.Kind == External }

// InProcess says that the brokers keep their logs in Ordeal's own memory.
func (h Host) InProcess() bool { return h.Kind == Embedded }
