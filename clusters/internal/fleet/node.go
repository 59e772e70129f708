package fleet

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"net/rpc"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

// Node is one broker, controller or ZooKeeper.
type Node struct {
	fleet  *Fleet
	id     int32
	broker bool

	// These are set once, before addressed is closed.
	holder    string
	agent     *rpc.Client
	address   netip.Addr
	published string
	addressed chan struct{}

	mu sync.Mutex
	// containers holds the JVM's containers, one for each version run. The last is the current one.
	containers []string
	// life is nil while the JVM is down, and status then says how it ended.
	life   *life
	status int
	// halts and pauses count the faults that want the node down or frozen.
	halts, pauses int
	frozen        bool
}

func newNode(f *Fleet, id int32, broker bool) *Node {
	return &Node{fleet: f, id: id, broker: broker, addressed: make(chan struct{})}
}

// Name is the node's host name, such as "broker-1".
func (n *Node) Name() string { return strings.ReplaceAll(n.String(), " ", "-") }

func (n *Node) String() string {
	switch {
	case n.broker:
		return fmt.Sprintf("broker %d", n.id)
	case n.fleet.config.ZooKeeper:
		return fmt.Sprintf("zookeeper %d", n.id)
	}
	return fmt.Sprintf("controller %d", n.id)
}

// Published is the loopback address of a broker's client listener.
func (n *Node) Published() string { return n.published }

func (n *Node) current() string { return n.containers[len(n.containers)-1] }

func (n *Node) boot(ctx context.Context, files agent.Files) error {
	if err := n.call(ctx, "Write", files, nil); err != nil {
		return fmt.Errorf("write the files of %s: %w", n, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := n.createJVM(ctx, n.fleet.config.Image); err != nil {
		return err
	}
	return n.launch(ctx, 0)
}

func (n *Node) createJVM(ctx context.Context, from image.Image) error {
	name := n.Name()
	if len(n.containers) > 0 {
		name += fmt.Sprintf("-v%d", len(n.containers)+1)
	}
	id, err := n.createJava(ctx, name, from, n.fleet.labels, slices.Concat(n.flags(from), n.arguments()))
	if err == nil {
		n.containers = append(n.containers, id)
	}
	return err
}

// createJava makes a container that runs java in this node's namespace. No other program of the
// image is used.
func (n *Node) createJava(ctx context.Context, name string, from image.Image, labels map[string]string, args []string) (string, error) {
	f := n.fleet
	return f.engine.Create(ctx, f.name()+"-"+name,
		&container.Config{Image: from.ID, Entrypoint: []string{"java"}, Cmd: args, Labels: labels},
		&container.HostConfig{
			NetworkMode: container.NetworkMode("container:" + n.holder),
			Mounts:      f.mounts(),
			LogConfig:   container.LogConfig{Type: "json-file", Config: map[string]string{"max-size": "64m", "max-file": "2"}},
		})
}

// Log copies what the node has printed since a time, through all its restarts.
func (n *Node) Log(ctx context.Context, since time.Time, w io.Writer) error {
	n.mu.Lock()
	containers := slices.Clone(n.containers)
	n.mu.Unlock()
	for _, id := range containers {
		if err := n.fleet.engine.Log(ctx, id, since, w); err != nil {
			return fmt.Errorf("read the log of %s: %w", n, err)
		}
	}
	return nil
}

// Tail quotes the end of the node's log.
func (n *Node) Tail(ctx context.Context) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.fleet.engine.Tail(ctx, n.current())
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
