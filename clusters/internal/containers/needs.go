package containers

import (
	"context"
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Need is something that a cluster needs of the daemon, whatever Kafka it runs.
type Need string

// The needs, in the order in which a start comes to them.
const (
	NeedsContainer Need = "reach"
	NeedsRules     Need = "rules"
	NeedsMemory    Need = "memory"
	// NeedsPause is that of the pause and freeze faults only.
	NeedsPause Need = "pause"
	// NeedsSyncs is that of the faults on flushes only.
	NeedsSyncs Need = "syncs"
)

// UnmetError says which need the daemon does not meet, and what to do about it.
type UnmetError struct {
	Need Need
	Err  error
}

func (n Need) unmet(err error) error {
	if err == nil {
		return nil
	}
	return &UnmetError{Need: n, Err: err}
}

func (e *UnmetError) Unwrap() error { return e.Err }

func (e *UnmetError) Error() string {
	switch e.Need {
	case NeedsContainer:
		return fmt.Sprintf("the daemon cannot start a container and attach to it: %v. It must allow a bridge "+
			"network, a volume, NET_ADMIN and attach, as must any proxy of its socket, and if rootless it needs "+
			"/dev/net/tun. `ordeal clean` frees the networks of dead runs", e.Err)
	case NeedsRules:
		return fmt.Sprintf("a container cannot set nftables rules: %v. The daemon's kernel needs nf_tables: run "+
			"`modprobe nf_tables` on its machine, or update Docker Desktop or the virtual machine", e.Err)
	case NeedsSyncs:
		return fmt.Sprintf("a container cannot intercept its own flushes: %v. slow-disk and disk-error need seccomp's "+
			"user notification, which a daemon has on Linux 5.5 or later with runc or crun; here, leave them out, "+
			"and list the kinds of a mix", e.Err)
	case NeedsPause:
		return fmt.Sprintf("the daemon cannot pause a container: %v. Faults that freeze one need that; a rootless "+
			"daemon can only with cgroup v2, delegated to its user", e.Err)
	}
	return e.Err.Error()
}

// Try starts one sidecar as Start would for a cluster of so many nodes, so it fails as Start would, but needs no image
// of Kafka. With pause, it pauses that container too. It leaves nothing behind.
func Try(ctx context.Context, e *dockerapi.Engine, agent image.Image, size int, pause bool) (err error) {
	r := newRuntime(ctx, e, agent, nodes.Config{Controllers: []int32{1}})
	r.size = size
	defer func() { err = errors.Join(err, r.Close()) }()
	if err := r.Prepare(ctx, func(error) {}); err != nil || !pause {
		return err
	}
	return e.Promptly(ctx, "pause a container", func(ctx context.Context) error {
		ctx, cancel := dockerapi.Finishing(ctx)
		defer cancel()
		id := r.hosts[1].sidecar.ID()
		if err := e.ContainerPause(ctx, id); err != nil {
			return NeedsPause.unmet(err)
		}
		return NeedsPause.unmet(e.ContainerUnpause(ctx, id))
	})
}
