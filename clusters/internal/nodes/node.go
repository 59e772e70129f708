package nodes

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
)

// Node is one broker, controller or ZooKeeper.
type Node struct {
	cluster *Cluster
	// config lacks the Host, which is address, and the Settings, which a restart may replace.
	config   nodeconfig.Node
	settings atomic.Pointer[map[string]string]

	host Host
	// agent and address are set before addressed is closed.
	agent     *agent.Client
	address   netip.Addr
	addressed chan struct{}

	mu sync.Mutex
	// programs holds the JVM's, one for each version run. The last is the current one.
	programs []Program
	// process is nil while the JVM is down, and status then says how it ended.
	process *process
	status  int
	// halts and pauses count the faults that want the node down or frozen.
	halts, pauses int
	frozen        bool
	// skew is how far its clock is ahead.
	skew time.Duration
}

func newNode(c *Cluster, config nodeconfig.Node) *Node {
	n := &Node{cluster: c, config: config, host: c.runtime.Host(config.ID), addressed: make(chan struct{})}
	n.settings.Store(new(c.config.OwnSettings[config.ID]))
	return n
}

// Name is the node's host name, such as "broker-1".
func (n *Node) Name() string { return n.config.Name() }

func (n *Node) String() string { return n.config.String() }

func (n *Node) isBroker() bool { return n.config.Role == nodeconfig.Broker }

func (n *Node) current() Program { return n.programs[len(n.programs)-1] }

func (n *Node) createJVM(ctx context.Context, from image.Image) error {
	name := n.Name()
	if len(n.programs) > 0 {
		name += fmt.Sprintf("-v%d", len(n.programs)+1)
	}
	program, err := n.host.Create(ctx, name, from, n.command)
	if err == nil {
		n.programs = append(n.programs, program)
	}
	return err
}

func (n *Node) command(architecture string) []string {
	flags := jvm.Flags(architecture)
	if n.cluster.config.Training {
		flags = jvm.TrainingFlags(architecture, protocol.Root+"/"+n.classList())
	}
	arguments := append([]string{"-cp", jvm.ClassPath}, n.config.Arguments()...)
	if n.hasOwnClock() {
		arguments = jvm.WithOwnClock(protocol.Root+"/"+faultsDir(n.config), n.config.Arguments())
	}
	command := slices.Concat([]string{"java"}, flags, arguments)
	if n.cluster.config.Syncs {
		command = append([]string{protocol.Root + "/" + GateFile(n.config), protocol.Gated}, command...)
	}
	return command
}

// faultsDir holds what faults need of a node. It is beside the node's disk, and has room when that has none.
func faultsDir(n nodeconfig.Node) string { return n.Name() + "-faults" }

// runJava runs a tool of the cluster's image beside this node, and waits for it to succeed.
func (n *Node) runJava(ctx context.Context, name string, args []string) (Program, error) {
	command := func(string) []string { return append([]string{"java"}, args...) }
	program, err := n.host.Create(ctx, name, n.cluster.config.Image, command)
	if err != nil {
		return nil, err
	}
	exit, err := program.Start(ctx, ctx)
	if err != nil {
		return nil, err
	}
	status, err := exit()
	if err == nil && status != 0 {
		err = fmt.Errorf("it exited with status %d. %s", status, program.Tail(ctx))
	}
	return program, err
}

// Dial connects to a broker's client listener. It is refused while the JVM is down.
func (n *Node) Dial(ctx context.Context) (net.Conn, error) {
	return n.agent.Dial(ctx, protocol.ClientPort)
}

// DisruptLinks starts a fault in the traffic that reaches this node from its peers.
func (n *Node) DisruptLinks(ctx context.Context, peers []int32, link protocol.Link) (agent.HealFunc, error) {
	for _, id := range peers {
		link.Peers = append(link.Peers, n.cluster.nodes[id].address)
	}
	return n.agent.DisruptLink(ctx, link)
}

// Log copies what the node has printed since a time, through all its restarts.
func (n *Node) Log(ctx context.Context, since time.Time, w io.Writer) error {
	n.mu.Lock()
	programs := slices.Clone(n.programs)
	n.mu.Unlock()
	for _, program := range programs {
		if err := program.Log(ctx, since, w); err != nil {
			return fmt.Errorf("read the log of %s: %w", n, err)
		}
	}
	return nil
}

// Tail quotes the end of the node's log.
func (n *Node) Tail(ctx context.Context) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.current().Tail(ctx)
}

// Version returns the Kafka version that the node last announced, or "" if it has not yet.
func (n *Node) Version(ctx context.Context, since time.Time) (string, error) {
	var log strings.Builder
	if err := n.Log(ctx, since, &log); err != nil {
		return "", err
	}
	announced := regexp.MustCompile(`Kafka version: (\S+)`).FindAllStringSubmatch(log.String(), -1)
	if len(announced) == 0 {
		return "", nil
	}
	return announced[len(announced)-1][1], nil
}
