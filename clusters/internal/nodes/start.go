package nodes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
)

// Start starts every node's JVM, and returns without waiting for Kafka to serve. All nodes start side by side, and
// each step waits only for those that it needs. It closes the runtime if it fails, and otherwise Close does.
func Start(ctx context.Context, r Runtime, config Config) (*Cluster, error) {
	c := newCluster(ctx, r, config)
	steps, ctx := errgroup.WithContext(ctx)
	steps.Go(func() error { return r.Prepare(ctx, c.die) })
	bootstrap := sync.OnceValues(func() (protocol.Files, error) { return c.bootstrapFiles(ctx) })
	for _, n := range c.nodes {
		steps.Go(func() error { return n.boot(ctx, bootstrap) })
	}
	if err := steps.Wait(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// boot makes the JVM's program while the host is prepared, and starts it once the controllers have addresses.
func (n *Node) boot(ctx context.Context, bootstrap func() (protocol.Files, error)) (err error) {
	c := n.cluster
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := n.createJVM(ctx, c.config.Image); err != nil {
		return err
	}
	if n.agent, n.address, err = n.host.Ready(ctx); err != nil {
		return err
	}
	close(n.addressed)
	for _, id := range c.config.Controllers {
		if err := Await(ctx, c.nodes[id].addressed); err != nil {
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

// Await waits for a step of a start, which closes a channel when it is done.
func Await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
