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

// createVolumes makes the one that all nodes share, and any disks of their own.
func (c *Cluster) createVolumes(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	volumes := []volume.CreateOptions{{Name: c.name(), Labels: c.labels}}
	for _, n := range c.nodes {
		if n.hasOwnDisk() {
			volumes = append(volumes, volume.CreateOptions{
				Name: c.name() + "-" + n.Name(), Labels: c.labels, Driver: "local",
				DriverOpts: map[string]string{
					"type": "tmpfs", "device": "tmpfs", "o": fmt.Sprintf("size=%d,mode=0777", c.config.DiskBytes),
				},
			})
		}
	}
	for _, v := range volumes {
		if _, err := c.engine.VolumeCreate(ctx, v); err != nil {
			return fmt.Errorf("create the run's volume: %w", err)
		}
	}
	return nil
}

func (n *Node) hasOwnDisk() bool { return n.isBroker() && n.cluster.config.DiskBytes > 0 }

// mounts gives a node's containers the cluster's volume, and the node's own disk in place of its folder there.
func (n *Node) mounts() []mount.Mount {
	of := func(source, target string) mount.Mount {
		return mount.Mount{
			Type: mount.TypeVolume, Source: source, Target: target, VolumeOptions: &mount.VolumeOptions{NoCopy: true},
		}
	}
	mounts := []mount.Mount{of(n.cluster.name(), protocol.Root)}
	if n.hasOwnDisk() {
		mounts = append(mounts, of(n.cluster.name()+"-"+n.Name(), protocol.Root+"/"+n.Name()))
	}
	return mounts
}
