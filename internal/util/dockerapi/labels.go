package dockerapi

import (
	"crypto/rand"
	"strings"

	"github.com/docker/docker/api/types/container"

	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

// The labels on all that a run creates.
const (
	RunLabel     = "ordeal.run"
	hostLabel    = "ordeal.host"
	bootLabel    = "ordeal.boot"
	pidLabel     = "ordeal.pid"
	startedLabel = "ordeal.pid-started"
)

// SidecarLabel marks a container whose network namespace others join, and which exits when its maker's connection
// to the daemon ends.
const SidecarLabel = "ordeal.sidecar"

// NewRun returns a fresh run id, and the labels that tie a thing to it and to this process.
func NewRun() (id string, labels map[string]string) {
	id = strings.ToLower(rand.Text()[:10])
	self := leftovers.Self()
	return id, map[string]string{
		RunLabel: id, hostLabel: self.Host, bootLabel: bootID(), pidLabel: self.PID, startedLabel: self.Started,
	}
}

// Unowned returns one label, and blanks for those of NewRun.
func Unowned(name, value string) map[string]string {
	return map[string]string{name: value, RunLabel: "", hostLabel: "", bootLabel: "", pidLabel: "", startedLabel: ""}
}

func isSidecar(c container.Summary) bool { return c.Labels[SidecarLabel] != "" }

// abandoned says whether the process that made a thing is certainly gone. A process in another container or on
// another machine cannot be seen from here, so its run's sidecars, which are among all, speak for it.
func abandoned(labels map[string]string, all []container.Summary) bool {
	maker := leftovers.Process{Host: labels[hostLabel], PID: labels[pidLabel], Started: labels[startedLabel]}
	// Two machines may have one name, but not one boot id. Older releases did not give it.
	sameBoot := labels[bootLabel] == "" || labels[bootLabel] == bootID()
	if sameBoot && maker.Host == leftovers.Self().Host {
		return maker.Gone()
	}
	states := map[container.ContainerState]bool{}
	for _, c := range all {
		if isSidecar(c) && c.Labels[RunLabel] == labels[RunLabel] {
			states[c.State] = true
		}
	}
	return states[container.StateExited] && !states[container.StateRunning] && !states[container.StatePaused]
}
