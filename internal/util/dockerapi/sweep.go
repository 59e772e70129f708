package dockerapi

import (
	"context"
	"errors"
	"fmt"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const removeTimeout = time.Minute

// Swept counts what a sweep removed, and the runs whose things it left.
type Swept struct {
	Containers, Networks, Volumes int
	LiveRuns                      int
}

// Total counts all that was removed.
func (s Swept) Total() int { return s.Containers + s.Networks + s.Volumes }

// RemoveRun removes all that carries a run's label. It goes on after ctx has ended, since it is
// what an interrupted run does last.
func (e *Engine) RemoveRun(ctx context.Context, id string) error {
	timeout := removeTimeout
	if e.hung.Load() {
		timeout = hungRemoveTimeout
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	all := func(map[string]string, []container.Summary) bool { return true }
	if _, err := e.sweep(ctx, RunLabel+"="+id, all); err != nil {
		return fmt.Errorf("remove the containers of run %s (`ordeal clean` tries again): %w", id, err)
	}
	return nil
}

// Clean removes what dead runs left. With all, it removes what any run made.
//
// The daemon finishes a call whose caller has been killed, so things may appear after a sweep. Clean
// sweeps until it finds nothing, and at least two times if twice is set.
func (e *Engine) Clean(ctx context.Context, all, twice bool) (total Swept, err error) {
	const sweeps = 10
	const pause = time.Second
	for range sweeps {
		var swept Swept
		swept, err = e.cleanOnce(ctx, all)
		total.Containers += swept.Containers
		total.Networks += swept.Networks
		total.Volumes += swept.Volumes
		total.LiveRuns = swept.LiveRuns
		if swept.Total() == 0 && !twice || !wait.For(ctx, pause) {
			break
		}
		twice = false
	}
	return total, err
}

func (e *Engine) cleanOnce(ctx context.Context, all bool) (Swept, error) {
	live := map[string]bool{}
	swept, err := e.sweep(ctx, RunLabel, func(labels map[string]string, containers []container.Summary) bool {
		if labels[RunLabel] == "" { // someone's own container of a cached image
			return false
		}
		if all || abandoned(labels, containers) {
			return true
		}
		live[labels[RunLabel]] = true
		return false
	})
	swept.LiveRuns = len(live)
	return swept, err
}

// selector says whether a thing with these labels is to go, given the containers that the sweep has found.
type selector func(labels map[string]string, containers []container.Summary) bool

// sweep removes containers before the sidecars whose network they use, since Podman refuses the other order, and
// then the networks and volumes.
func (e *Engine) sweep(ctx context.Context, label string, selects selector) (Swept, error) {
	found, err := e.list(ctx, label)
	if err != nil {
		return Swept{}, err
	}
	var swept Swept
	var containers, sidecars, rest []func() error
	for _, c := range found.containers {
		if !selects(c.Labels, found.containers) {
			continue
		}
		swept.Containers++
		remove := func() error { return e.Remove(ctx, c.ID) }
		if isSidecar(c) {
			sidecars = append(sidecars, remove)
		} else {
			containers = append(containers, remove)
		}
	}
	for _, n := range found.networks {
		if selects(n.Labels, found.containers) {
			swept.Networks++
			rest = append(rest, func() error { return unlessGone(e.NetworkRemove(ctx, n.ID)) })
		}
	}
	for _, v := range found.volumes.Volumes {
		if selects(v.Labels, found.containers) {
			swept.Volumes++
			rest = append(rest, func() error { return unlessGone(e.VolumeRemove(ctx, v.Name, true)) })
		}
	}
	return swept, errors.Join(together(containers...), together(sidecars...), together(rest...))
}

// things are what the daemon has with one label.
type things struct {
	containers []container.Summary
	networks   []network.Summary
	volumes    volume.ListResponse
}

func (e *Engine) list(ctx context.Context, label string) (found things, err error) {
	filter := filters.NewArgs(filters.Arg("label", label))
	err = together(func() (err error) {
		found.containers, err = e.ContainerList(ctx, container.ListOptions{All: true, Filters: filter})
		return err
	}, func() (err error) {
		found.networks, err = e.NetworkList(ctx, network.ListOptions{Filters: filter})
		return err
	}, func() (err error) {
		found.volumes, err = e.VolumeList(ctx, volume.ListOptions{Filters: filter})
		return err
	})
	return found, err
}

// together makes calls side by side, and returns the first error once all have ended.
func together(calls ...func() error) error {
	var group errgroup.Group
	for _, call := range calls {
		group.Go(call)
	}
	return group.Wait()
}

// Remove removes a container, running or not, with the volumes that its image declares.
func (e *Engine) Remove(ctx context.Context, id string) error {
	for {
		err := unlessGone(e.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true}))
		if err == nil || e.isGone(ctx, id) {
			return nil
		}
		if !cerrdefs.IsConflict(err) {
			return err
		}
		select { // someone else is removing it; its network is not free until they have
		case <-ctx.Done():
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// isGone is asked after an error, since Podman reports trouble on the way, such as a DNS server that it does not have,
// for a container that it did remove.
func (e *Engine) isGone(ctx context.Context, id string) bool {
	_, err := e.ContainerInspect(ctx, id)
	return cerrdefs.IsNotFound(err)
}

func unlessGone(err error) error {
	if cerrdefs.IsNotFound(err) {
		return nil
	}
	return err
}
