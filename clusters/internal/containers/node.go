package containers

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/clusters/internal/sidecar"
)

// Node is one broker, controller or ZooKeeper.
type Node struct {
	cluster *Cluster
	// config lacks the Host, which is address, and the Settings, which a restart may replace.
	config   nodeconfig.Node
	settings atomic.Pointer[map[string]string]

	// sidecar is set before created is closed, and agent and address before addressed is.
	sidecar            *sidecar.Sidecar
	agent              *agent.Client
	address            netip.Addr
	created, addressed chan struct{}

	mu sync.Mutex
	// containers holds the JVM's containers, one for each version run. The last is the current one.
	containers []string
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
	n := &Node{cluster: c, config: config, created: make(chan struct{}), addressed: make(chan struct{})}
	n.settings.Store(new(c.config.OwnSettings[config.ID]))
	return n
}

// Name is the node's host name, such as "broker-1".
func (n *Node) Name() string { return n.config.Name() }

func (n *Node) String() string { return n.config.String() }

func (n *Node) isBroker() bool { return n.config.Role == nodeconfig.Broker }

func (n *Node) current() string { return n.containers[len(n.containers)-1] }

func (n *Node) createJVM(ctx context.Context, from image.Image) error {
	name := n.Name()
	if len(n.containers) > 0 {
		name += fmt.Sprintf("-v%d", len(n.containers)+1)
	}
	flags := jvm.Flags(from.Architecture)
	if n.cluster.config.Training {
		flags = jvm.TrainingFlags(from.Architecture, protocol.Root+"/"+n.classList())
	}
	arguments := append([]string{"-cp", jvm.ClassPath}, n.config.Arguments()...)
	if n.hasOwnClock() {
		arguments = jvm.WithOwnClock(protocol.Root+"/"+n.faultsDir(), n.config.Arguments())
	}
	command := slices.Concat([]string{"java"}, flags, arguments)
	if n.cluster.config.Syncs {
		command = append([]string{protocol.Root + "/" + n.gateFile(), protocol.Gated}, command...)
	}
	id, err := n.createContainer(ctx, name, from, command)
	if err == nil {
		n.containers = append(n.containers, id)
	}
	return err
}

// faultsDir holds what faults need of a node. It is on the shared volume, and has room when the node's disk has none.
func (n *Node) faultsDir() string { return n.Name() + "-faults" }

// createContainer makes one that runs a command in this node's namespace. No program of the image but java is used.
func (n *Node) createContainer(ctx context.Context, name string, from image.Image, command []string) (string, error) {
	c := n.cluster
	return c.engine.Create(ctx, c.name()+"-"+name,
		&container.Config{Image: from.ID, Entrypoint: command[:1], Cmd: command[1:], Labels: c.labels},
		&container.HostConfig{
			NetworkMode: n.sidecar.Network(),
			Mounts:      n.mounts(),
			LogConfig: container.LogConfig{
				Type: "json-file", Config: map[string]string{"max-size": "64m", "max-file": "2"},
			},
		})
}

// runJava runs a tool of the cluster's image beside this node, and waits for it to succeed.
func (n *Node) runJava(ctx context.Context, name string, args []string) (id string, err error) {
	id, err = n.createContainer(ctx, name, n.cluster.config.Image, append([]string{"java"}, args...))
	if err != nil {
		return "", err
	}
	return id, n.cluster.engine.Complete(ctx, id)
}

// Log copies what the node has printed since a time, through all its restarts.
func (n *Node) Log(ctx context.Context, since time.Time, w io.Writer) error {
	n.mu.Lock()
	containers := slices.Clone(n.containers)
	n.mu.Unlock()
	for _, id := range containers {
		if err := n.cluster.engine.Log(ctx, id, since, w); err != nil {
			return fmt.Errorf("read the log of %s: %w", n, err)
		}
	}
	return nil
}

// Tail quotes the end of the node's log.
func (n *Node) Tail(ctx context.Context) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.cluster.engine.Tail(ctx, n.current())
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
