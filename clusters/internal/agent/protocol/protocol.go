package protocol

import (
	"net/netip"
	"time"
)

const (
	// Service is the agent's name in net/rpc.
	Service = "Agent"
	// Root is where the agent and Kafka both see the cluster's files. Paths in calls are relative to it.
	Root = "/ordeal"

	// Gated is the agent's first argument where it is to run the rest as a command, whose flushes the node's other
	// agent then controls.
	Gated = "gated"
	// Hold is the first argument where it is only to keep a container running, until the Held agent there has ended.
	// It then succeeds if DoneFile exists.
	Hold = "hold"
	// Held is the first argument of that agent. The second of both is the container's name.
	Held = "held"
	// DoneFile says that a pod has done its work.
	DoneFile = "done"

	// ClientPort is Kafka's listener for clients.
	ClientPort = 9092
	// PeerPort is a node's listener for other nodes.
	PeerPort = 9093
	// RelayPort leads to PeerPort through the agent, which can then delay and throttle.
	RelayPort = 9193
)

// Machine is what an agent finds around it.
type Machine struct {
	// Address is the container's own, with the length of its subnet.
	Address netip.Prefix
	// AvailableMemory is the bytes that the daemon's machine has to spare.
	AvailableMemory int64
}

// Setup prepares a node's network namespace.
type Setup struct {
	// Subnet is the cluster's network. The node can send nothing beyond it.
	Subnet netip.Prefix
	// Peers, where nodes have no network of their own, are all that it can send to. With neither, it sets no rule, and
	// can drop no packet.
	Peers []netip.Addr
	// Relay opens RelayPort.
	Relay bool
}

// Link is a fault in the traffic that reaches a node from Peers. Exactly one of Loss, Latency and Rate is set.
type Link struct {
	// ID tells this fault from the node's other link faults.
	ID    int64
	Peers []netip.Addr
	// Loss is the percentage of packets to drop.
	Loss int
	// Latency is added in each direction of the connections that the peers opened.
	Latency time.Duration
	// Rate is the bytes a second that those connections share.
	Rate int64
}

// SyncFault is a fault in a node's flushes to disk.
type SyncFault struct {
	// ID tells this fault from the node's others.
	ID int64
	// Latency is added to each flush. With Fail, it ends with an I/O error.
	Latency time.Duration
	Fail    bool
}

// Files holds the contents of files by path.
type Files map[string][]byte

// FileInfo changes whenever a file does.
type FileInfo struct{ Size, Modified int64 }

// FilePart names some bytes of a file.
type FilePart struct {
	Path         string
	Offset, Size int64
}

// Tail says what a power loss takes from one broker.
type Tail struct {
	// Dir is the broker's log folder.
	Dir string
	// Percent is the share of each log's unflushed bytes that is lost.
	Percent int
	// Flushed names the topics that Kafka flushes on every append. Their recovery points lag, so
	// the checkpoint file alone would take back what is safe on disk.
	Flushed []string
	// AllFlushed says the same of every topic but those in Unflushed.
	AllFlushed bool
	Unflushed  []string
}

// Loss is what a power loss took.
type Loss struct {
	// Logs counts the partitions examined, and Bytes what was cut from them.
	Logs  int
	Bytes int64
}
