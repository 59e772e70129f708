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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	if _, err := e.sweep(ctx, RunLabel+"="+id, func(map[string]string) bool { return true }); err != nil {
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
	swept, err := e.sweep(ctx, RunLabel, func(labels map[string]string) bool {
		if labels[RunLabel] == "" { // someone's own container of a cached image
			return false
		}
		if all || abandoned(labels) {
			return true
		}
		live[labels[RunLabel]] = true
		return false
	})
	swept.LiveRuns = len(live)
	return swept, err
}

func (e *Engine) sweep(ctx context.Context, label string, selects func(map[string]string) bool) (Swept, error) {
	var swept Swept
	filter := filters.NewArgs(filters.Arg("label", label))
	containers, err := e.ContainerList(ctx, container.ListOptions{All: true, Filters: filter})
	if err != nil {
		return swept, err
	}
	var removals errgroup.Group
	for _, c := range containers {
		if selects(c.Labels) {
			swept.Containers++
			removals.Go(func() error { return e.Remove(ctx, c.ID) })
		}
	}
	err = removals.Wait()

	networks, listErr := e.NetworkList(ctx, network.ListOptions{Filters: filter})
	err = errors.Join(err, listErr)
	for _, n := range networks {
		if selects(n.Labels) {
			swept.Networks++
			err = errors.Join(err, unlessGone(e.NetworkRemove(ctx, n.ID)))
		}
	}
	volumes, listErr := e.VolumeList(ctx, volume.ListOptions{Filters: filter})
	err = errors.Join(err, listErr)
	for _, v := range volumes.Volumes {
		if selects(v.Labels) {
			swept.Volumes++
			err = errors.Join(err, unlessGone(e.VolumeRemove(ctx, v.Name, true)))
		}
	}
	return swept, err
}

// Remove removes a container, running or not, with the volumes that its image declares.
func (e *Engine) Remove(ctx context.Context, id string) error {
	for {
		err := unlessGone(e.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true}))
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

func unlessGone(err error) error {
	if cerrdefs.IsNotFound(err) {
		return nil
	}
	return err
}
