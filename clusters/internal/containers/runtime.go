package containers

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// runtime is all that the daemon has made for one cluster.
type runtime struct {
	config nodes.Config
	engine *dockerapi.Engine
	agent  image.Image
	run    string
	labels map[string]string
	hosts  map[int32]*host
	// size is how many nodes the memory must hold.
	size int

	// ctx lasts until Close, and bounds the goroutines in watchers.
	ctx      context.Context
	cancel   context.CancelFunc
	watchers sync.WaitGroup
}

// NewRuntime makes nothing yet. agent is the agent's image.
func NewRuntime(ctx context.Context, e *dockerapi.Engine, agent image.Image, config nodes.Config) nodes.Runtime {
	return newRuntime(ctx, e, agent, config)
}

func newRuntime(ctx context.Context, e *dockerapi.Engine, agent image.Image, config nodes.Config) *runtime {
	r := &runtime{config: config, engine: e, agent: agent, hosts: map[int32]*host{}}
	r.run, r.labels = dockerapi.NewRun()
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for _, n := range config.Nodes() {
		r.hosts[n.ID] = &host{runtime: r, node: n, created: make(chan struct{}), ready: make(chan struct{})}
	}
	r.size = len(r.hosts)
	return r
}

func (r *runtime) name() string { return "ordeal-" + r.run }

func (r *runtime) Host(id int32) nodes.Host { return r.hosts[id] }

// Prepare does all that is the same for any Kafka. Its error is an *UnmetError, or dockerapi.ErrHung.
func (r *runtime) Prepare(ctx context.Context, lost func(error)) error {
	return r.engine.Promptly(ctx, "start a container and read its output", func(ctx context.Context) error {
		var resources errgroup.Group
		resources.Go(func() error { return r.createNetwork(ctx) })
		resources.Go(func() error { return r.createVolumes(ctx) })
		if err := resources.Wait(); err != nil {
			return NeedsContainer.unmet(err)
		}
		var sidecars errgroup.Group
		for _, h := range r.hosts {
			sidecars.Go(func() error { return h.startSidecar(ctx, lost) })
		}
		return sidecars.Wait()
	})
}

func (r *runtime) Close() error {
	r.cancel()
	for _, h := range r.hosts {
		if h.sidecar != nil {
			h.sidecar.Close()
		}
	}
	r.watchers.Wait()
	return r.engine.RemoveRun(r.ctx, r.run)
}
