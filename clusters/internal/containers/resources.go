package containers

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// createNetwork makes a bridge without masquerading. An internal network would be tighter, but
// cannot publish ports; the agents close the difference.
func (c *Cluster) createNetwork(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	created, err := c.engine.NetworkCreate(ctx, c.name(), network.CreateOptions{
		Driver: "bridge", Labels: c.labels,
		Options: map[string]string{"com.docker.network.bridge.enable_ip_masquerade": "false"},
	})
	if err != nil {
		return fmt.Errorf("create the run's network: %w", err)
	}
	made, err := c.engine.NetworkInspect(ctx, created.ID, network.InspectOptions{})
	if err != nil {
		return fmt.Errorf("inspect the run's network: %w", err)
	}
	for _, pool := range made.IPAM.Config {
		if subnet, err := netip.ParsePrefix(pool.Subnet); err == nil && subnet.Addr().Is4() {
			c.subnet = subnet
			return nil
		}
	}
	return errors.New("the run's network has no IPv4 subnet")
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
