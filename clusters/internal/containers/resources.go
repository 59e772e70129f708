package containers

import (
	"context"
	"fmt"

	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// createNetwork makes a bridge without masquerading. The agents confine the nodes to it.
func (c *Cluster) createNetwork(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	_, err := c.engine.NetworkCreate(ctx, c.name(), network.CreateOptions{
		Driver: "bridge", Labels: c.labels,
		Options: map[string]string{"com.docker.network.bridge.enable_ip_masquerade": "false"},
	})
	if err != nil {
		return fmt.Errorf("create the run's network: %w", err)
	}
	return nil
}

func (c *Cluster) createVolume(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	if _, err := c.engine.VolumeCreate(ctx, volume.CreateOptions{Name: c.name(), Labels: c.labels}); err != nil {
		return fmt.Errorf("create the run's volume: %w", err)
	}
	return nil
}

// mounts gives a container the cluster's volume.
func (c *Cluster) mounts() []mount.Mount {
	return []mount.Mount{{
		Type: mount.TypeVolume, Source: c.name(), Target: protocol.Root,
		VolumeOptions: &mount.VolumeOptions{NoCopy: true},
	}}
}
