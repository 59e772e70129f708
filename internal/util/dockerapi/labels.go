package dockerapi

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

// The labels on all that a run creates.
const (
	RunLabel     = "ordeal.run"
	hostLabel    = "ordeal.host"
	pidLabel     = "ordeal.pid"
	startedLabel = "ordeal.pid-started"
)

// NewRun returns a fresh run id, and the labels that tie a thing to it and to this process.
func NewRun() (id string, labels map[string]string) {
	id = strings.ToLower(rand.Text()[:10])
	self := leftovers.Self()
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
	self := leftovers.Self()
	ours := filters.NewArgs()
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
	return leftovers.Process{Host: labels[hostLabel], PID: labels[pidLabel], Started: labels[startedLabel]}.Gone()
}
