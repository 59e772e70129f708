package nodes

import (
	"context"
	"fmt"
	"maps"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/clusters/internal/storage"
)

// addressedConfig is the node's config with its Host, which is known once addressed is closed.
func (n *Node) addressedConfig() nodeconfig.Node {
	config := n.config
	config.Host = n.address.String()
	config.Settings = *n.settings.Load()
	return config
}

// wiring needs the controllers' addresses to be known.
func (c *Cluster) wiring() nodeconfig.Cluster {
	wiring := nodeconfig.Cluster{Settings: c.config.Settings, Relay: c.config.Relay}
	for _, id := range c.config.Controllers {
		wiring.Controllers = append(wiring.Controllers, c.nodes[id].addressedConfig())
	}
	return wiring
}

func (c *Cluster) firstController() *Node { return c.nodes[c.config.Controllers[0]] }

// files are what the node needs to start on an empty disk, but for a controller's bootstrap files.
func (n *Node) files() protocol.Files {
	files := n.cluster.wiring().Files(n.addressedConfig())
	if !n.cluster.config.ZooKeeper {
		maps.Copy(files, storage.MetaFile(n.cluster.clusterID, n.config))
	}
	if n.cluster.config.Training {
		files[n.classList()] = nil // the JVM's user could not create the folder
	}
	return files
}

func (c *Cluster) bootstrapFiles(ctx context.Context) (protocol.Files, error) {
	n := c.firstController()
	formatter := storage.Formatter{
		ImageID:    c.config.Image.ID,
		ClusterID:  c.clusterID,
		Features:   c.config.Features,
		Properties: c.wiring().Properties(n.addressedConfig()),
		Disk:       n.agent,
		Note:       c.config.Note,
		Java: func(ctx context.Context, arguments []string) error {
			_, err := n.runJava(ctx, "format", arguments)
			return err
		},
	}
	files, err := formatter.BootstrapFiles(ctx)
	if err != nil {
		return nil, fmt.Errorf("format the controller's storage: %w", err)
	}
	return files, nil
}

// Reconfigure gives a halted node these settings from its next start, over those that it has.
func (n *Node) Reconfigure(ctx context.Context, changed map[string]string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	settings := map[string]string{}
	maps.Copy(settings, *n.settings.Load())
	maps.Copy(settings, changed)
	n.settings.Store(&settings)
	return n.agent.Write(ctx, n.cluster.wiring().Files(n.addressedConfig()))
}

// LoseTail cuts unflushed bytes from the logs of a halted broker.
func (n *Node) LoseTail(ctx context.Context, tail protocol.Tail) (protocol.Loss, error) {
	tail.Dir = n.config.DataDir()
	loss, err := n.agent.LoseTail(ctx, tail)
	if err != nil {
		return protocol.Loss{}, fmt.Errorf("cut the logs of %s: %w", n, err)
	}
	return loss, nil
}

// Wipe gives a halted broker an empty disk, and returns the bytes of records that the old one held.
func (n *Node) Wipe(ctx context.Context) (int64, error) {
	bytes, err := n.agent.Wipe(ctx, n.config.DataDir())
	if err != nil {
		return 0, fmt.Errorf("wipe the disk of %s: %w", n, err)
	}
	return bytes, n.agent.Write(ctx, n.files())
}
