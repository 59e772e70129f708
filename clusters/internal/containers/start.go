package containers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Start starts every node's JVM, and returns without waiting for Kafka to serve. All nodes start side by side, and
// each step waits only for those that it needs.
func Start(ctx context.Context, e *dockerapi.Engine, config Config) (*Cluster, error) {
	c := newCluster(ctx, e, config)
	steps, ctx := errgroup.WithContext(ctx)
	steps.Go(func() error { return c.startSidecars(ctx) })
	bootstrap := sync.OnceValues(func() (protocol.Files, error) { return c.bootstrapFiles(ctx) })
	for _, n := range c.nodes {
		steps.Go(func() error { return n.boot(ctx, bootstrap) })
	}
	if err := steps.Wait(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// startSidecars does all that is the same for any Kafka. Its error is an *UnmetError, or dockerapi.ErrHung.
func (c *Cluster) startSidecars(ctx context.Context) error {
	return c.engine.Promptly(ctx, "start a container and read its output", func(ctx context.Context) error {
		var resources errgroup.Group
		resources.Go(func() error { return c.createNetwork(ctx) })
		resources.Go(func() error { return c.createVolumes(ctx) })
		if err := resources.Wait(); err != nil {
			return NeedsContainer.unmet(err)
		}
		var sidecars errgroup.Group
		for _, n := range c.nodes {
			sidecars.Go(func() error { return n.startSidecar(ctx) })
		}
		return sidecars.Wait()
	})
}

// boot makes the JVM's container while the sidecar starts, and starts it once the controllers have addresses.
func (n *Node) boot(ctx context.Context, bootstrap func() (protocol.Files, error)) error {
	c := n.cluster
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := await(ctx, n.created); err != nil {
		return err
	}
	if err := n.createJVM(ctx, c.config.Image); err != nil {
		return err
	}
	if err := await(ctx, n.addressed); err != nil {
		return err
	}
	for _, id := range c.config.Controllers {
		if err := await(ctx, c.nodes[id].addressed); err != nil {
			return err
		}
	}
	files := n.files()
	maps.Copy(files, n.clockFiles())
	if n.config.Role == nodeconfig.Controller {
		formatted, err := bootstrap()
		if err != nil {
			return err
		}
		for name, content := range formatted {
			files[n.config.DataDir()+"/"+name] = content
		}
	}
	if err := n.agent.Write(ctx, files); err != nil {
		return fmt.Errorf("write the files of %s: %w", n, err)
	}
	return n.launch(ctx, 0)
}

func await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
