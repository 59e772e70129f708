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
func (r *runtime) createNetwork(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	_, err := r.engine.NetworkCreate(ctx, r.name(), network.CreateOptions{
		Driver: "bridge", Labels: r.labels,
		Options: map[string]string{"com.docker.network.bridge.enable_ip_masquerade": "false"},
	})
	if err != nil {
		return fmt.Errorf("create the run's network: %w", err)
	}
	return nil
}

// createVolumes makes the one that all nodes share, and any disks of their own.
func (r *runtime) createVolumes(ctx context.Context) error {
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	volumes := []volume.CreateOptions{{Name: r.name(), Labels: r.labels}}
	for _, n := range r.config.Nodes() {
		if r.config.HasOwnDisk(n) {
			volumes = append(volumes, volume.CreateOptions{
				Name: r.name() + "-" + n.Name(), Labels: r.labels, Driver: "local",
				DriverOpts: map[string]string{
					"type": "tmpfs", "device": "tmpfs", "o": fmt.Sprintf("size=%d,mode=0777", r.config.DiskBytes),
				},
			})
		}
	}
	for _, v := range volumes {
		if _, err := r.engine.VolumeCreate(ctx, v); err != nil {
			return fmt.Errorf("create the run's volume: %w", err)
		}
	}
	return nil
}

// mounts gives a node's containers the cluster's volume, and the node's own disk in place of its folder there.
func (h *host) mounts() []mount.Mount {
	of := func(source, target string) mount.Mount {
		return mount.Mount{
			Type: mount.TypeVolume, Source: source, Target: target, VolumeOptions: &mount.VolumeOptions{NoCopy: true},
		}
	}
	mounts := []mount.Mount{of(h.runtime.name(), protocol.Root)}
	if h.runtime.config.HasOwnDisk(h.node) {
		mounts = append(mounts, of(h.runtime.name()+"-"+h.node.Name(), protocol.Root+"/"+h.node.Name()))
	}
	return mounts
}
