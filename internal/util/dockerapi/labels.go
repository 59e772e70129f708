package dockerapi

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"golang.org/x/sync/errgroup"

	"github.com/ordeal-harness/ordeal/internal/util/owner"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// The labels on all that a run creates.
const (
	RunLabel     = "ordeal.run"
	hostLabel    = "ordeal.host"
	pidLabel     = "ordeal.pid"
	startedLabel = "ordeal.pid-started"
)

const removeTimeout = time.Minute

// NewRun returns a fresh run id, and the labels that tie a thing to it and to this process.
func NewRun() (id string, labels map[string]string) {
	id = strings.ToLower(rand.Text()[:10])
	self := owner.Self()
	return id, map[string]string{RunLabel: id, hostLabel: self.Host, pidLabel: self.PID, startedLabel: self.Started}
}

// OwnContainers returns the running containers that this process made, each with the id of its first
// process. With no daemon there are none.
func OwnContainers(ctx context.Context) map[string]int {
	e, err := Connect(ctx)
	if err != nil {
		return nil
	}
	defer e.Close()
	self, ours := owner.Self(), filters.NewArgs()
	for label, value := range map[string]string{hostLabel: self.Host, pidLabel: self.PID, startedLabel: self.Started} {
		ours.Add("label", label+"="+value)
	}
	// A container's program runs a moment before the list says so. An inspection waits for that moment.
	listed, _ := e.ContainerList(ctx, container.ListOptions{All: true, Filters: ours})
	pids := map[string]int{}
	for _, c := range listed {
		if found, err := e.ContainerInspect(ctx, c.ID); err == nil && found.State.Running {
			pids[c.ID] = found.State.Pid
		}
	}
	return pids
}

// Unowned returns one label, and blanks for those of NewRun.
func Unowned(name, value string) map[string]string {
	return map[string]string{name: value, RunLabel: "", hostLabel: "", pidLabel: "", startedLabel: ""}
}

// abandoned says whether the process that made a thing is certainly gone.
func abandoned(labels map[string]string) bool {
	return owner.Process{Host: labels[hostLabel], PID: labels[pidLabel], Started: labels[startedLabel]}.Gone()
}

// Swept counts what a sweep removed, and the runs whose things it left.
type Swept struct {
	Containers, Networks, Volumes int
	LiveRuns                      int
}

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
// sweeps until it finds nothing, and with patient at least twice.
func (e *Engine) Clean(ctx context.Context, all, patient bool) (total Swept, err error) {
	const sweeps, pause = 10, time.Second
	for range sweeps {
		var swept Swept
		swept, err = e.cleanOnce(ctx, all)
		total = Swept{total.Containers + swept.Containers, total.Networks + swept.Networks, total.Volumes + swept.Volumes, swept.LiveRuns}
		if swept.Containers+swept.Networks+swept.Volumes == 0 && !patient || !wait.For(ctx, pause) {
			break
		}
		patient = false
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

func (e *Engine) sweep(ctx context.Context, label string, doomed func(map[string]string) bool) (swept Swept, err error) {
	filter := filters.NewArgs(filters.Arg("label", label))
	containers, err := e.ContainerList(ctx, container.ListOptions{All: true, Filters: filter})
	if err != nil {
		return swept, err
	}
	var removals errgroup.Group
	for _, c := range containers {
		if doomed(c.Labels) {
			swept.Containers++
			removals.Go(func() error { return e.Remove(ctx, c.ID) })
		}
	}
	err = removals.Wait()

	networks, listErr := e.NetworkList(ctx, network.ListOptions{Filters: filter})
	err = errors.Join(err, listErr)
	for _, n := range networks {
		if doomed(n.Labels) {
			swept.Networks++
			err = errors.Join(err, unlessGone(e.NetworkRemove(ctx, n.ID)))
		}
	}
	volumes, listErr := e.VolumeList(ctx, volume.ListOptions{Filters: filter})
	err = errors.Join(err, listErr)
	for _, v := range volumes.Volumes {
		if doomed(v.Labels) {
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
