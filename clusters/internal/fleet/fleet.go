package fleet

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Config describes a fleet.
type Config struct {
	Image image.Image
	// Advertised holds the address that each broker gives to clients, by node id.
	Advertised map[int32]string
	// Controllers are the ids of the controllers, or of the one ZooKeeper.
	Controllers []int32
	ZooKeeper   bool
	// Settings are laid over the wiring of every Kafka node.
	Settings map[string]string
	Features map[string]int
	// Relay sends the traffic between nodes through their agents, which can then shape it.
	Relay bool
	// Training prepares the fleet for Warm.
	Training bool
	// Note reports a slow step.
	Note func(string)
	// Forced reports a restart that no fault asked for.
	Forced func(string)
}

// Fleet is a set of nodes, and all that was made for them.
type Fleet struct {
	config    Config
	engine    *dockerapi.Engine
	run       string
	labels    map[string]string
	clusterID string
	subnet    netip.Prefix
	nodes     map[int32]*Node
	links     atomic.Int64

	// ctx lasts until Close, and bounds the goroutines in watchers.
	ctx      context.Context
	cancel   context.CancelFunc
	watchers sync.WaitGroup

	death    error
	dead     chan struct{}
	deadOnce sync.Once
}

// Start starts every node's JVM, and returns without waiting for Kafka to serve.
func Start(ctx context.Context, e *dockerapi.Engine, config Config) (_ *Fleet, err error) {
	f := &Fleet{config: config, engine: e, clusterID: newUUID(), nodes: map[int32]*Node{}, dead: make(chan struct{})}
	f.run, f.labels = dockerapi.NewRun()
	f.ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for id := range config.Advertised {
		f.nodes[id] = newNode(f, id, true)
	}
	for _, id := range config.Controllers {
		f.nodes[id] = newNode(f, id, false)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, f.Close())
		}
	}()

	var agentImage image.Image
	var setup errgroup.Group
	setup.Go(func() (err error) {
		agentImage, err = image.Agent(ctx, e, config.Image.Architecture)
		return err
	})
	setup.Go(func() error { return f.createNetwork(ctx) })
	setup.Go(func() error { return f.createVolume(ctx) })
	if err := setup.Wait(); err != nil {
		return nil, err
	}
	return f, f.startNodes(ctx, agentImage)
}

// startNodes starts all nodes at once. Only the controllers' addresses are waited for.
func (f *Fleet) startNodes(ctx context.Context, agentImage image.Image) error {
	nodes, ctx := errgroup.WithContext(ctx)
	bootstrap := sync.OnceValues(func() (map[string][]byte, error) { return f.bootstrapFiles(ctx) })
	for _, n := range f.nodes {
		nodes.Go(func() error {
			if err := n.startHolder(ctx, agentImage); err != nil {
				return fmt.Errorf("start the agent of %s: %w", n, err)
			}
			for _, id := range f.config.Controllers {
				select {
				case <-f.nodes[id].addressed:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			files := n.files()
			if !n.broker && !f.config.ZooKeeper {
				formatted, err := bootstrap()
				if err != nil {
					return err
				}
				for name, content := range formatted {
					files[n.dataDir()+"/"+name] = content
				}
			}
			return n.boot(ctx, files)
		})
	}
	return nodes.Wait()
}

// createNetwork makes a bridge without masquerading. An internal network would be tighter, but
// cannot publish ports; the agents close the difference.
func (f *Fleet) createNetwork(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	created, err := f.engine.NetworkCreate(ctx, f.name(), network.CreateOptions{
		Driver: "bridge", Labels: f.labels,
		Options: map[string]string{"com.docker.network.bridge.enable_ip_masquerade": "false"},
	})
	if err != nil {
		return fmt.Errorf("create the run's network: %w", err)
	}
	made, err := f.engine.NetworkInspect(ctx, created.ID, network.InspectOptions{})
	if err != nil {
		return fmt.Errorf("inspect the run's network: %w", err)
	}
	for _, pool := range made.IPAM.Config {
		if subnet, err := netip.ParsePrefix(pool.Subnet); err == nil && subnet.Addr().Is4() {
			f.subnet = subnet
			return nil
		}
	}
	return errors.New("the run's network has no IPv4 subnet")
}

func (f *Fleet) createVolume(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	if _, err := f.engine.VolumeCreate(ctx, volume.CreateOptions{Name: f.name(), Labels: f.labels}); err != nil {
		return fmt.Errorf("create the run's volume: %w", err)
	}
	return nil
}

func (f *Fleet) name() string { return "ordeal-" + f.run }

// Node returns a node by its id.
func (f *Fleet) Node(id int32) *Node { return f.nodes[id] }

// Dead is closed when a node has died by itself. Death then says how.
func (f *Fleet) Dead() <-chan struct{} { return f.dead }

// Death describes the first node that died by itself, or is nil.
func (f *Fleet) Death() error {
	select {
	case <-f.dead:
		return f.death
	default:
		return nil
	}
}

func (f *Fleet) die(err error) {
	f.deadOnce.Do(func() {
		f.death = err
		close(f.dead)
	})
}

// Close removes all that the fleet made.
func (f *Fleet) Close() error {
	f.cancel()
	for _, n := range f.nodes {
		n.hangUp()
	}
	f.watchers.Wait()
	return f.engine.RemoveRun(f.ctx, f.run)
}

// newUUID returns an id as Kafka writes them. One that begins with a dash would read as a flag.
func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	id[0] &= 0x7f
	return base64.RawURLEncoding.EncodeToString(id[:])
}
