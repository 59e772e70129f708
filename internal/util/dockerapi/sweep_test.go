package dockerapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/container"
)

// podman serves containers, and refuses to remove a run's sidecar before the container that uses its network. As
// one without its DNS server does, it reports an error for a sidecar that it has removed.
type podman struct {
	mu         sync.Mutex
	containers map[string]container.Summary
}

func (p *podman) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := path.Base(r.URL.Path)
	user, isSidecar := strings.CutSuffix(id, "-agent")
	_, used := p.containers[user]
	switch {
	case r.Method == http.MethodDelete && isSidecar && used:
		http.Error(w, "container has dependent containers which must be removed before it", 500)
	case r.Method == http.MethodDelete:
		delete(p.containers, id)
		if isSidecar {
			http.Error(w, "netavark: remove aardvark entries: no such file", 500)
		}
	case id == "json" && !strings.HasSuffix(r.URL.Path, "/containers/json"):
		if _, exists := p.containers[path.Base(path.Dir(r.URL.Path))]; !exists {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte("{}"))
	case id == "json":
		_ = json.NewEncoder(w).Encode(slices.Collect(maps.Values(p.containers)))
	default:
		_, _ = w.Write([]byte("null"))
	}
}

func TestASweepTakesDeadRunsWhereverTheirProcessWas(t *testing.T) {
	const noProcess = "2147483646"
	daemon := &podman{containers: map[string]container.Summary{}}
	var want []string
	for run, test := range map[string]struct {
		labels  map[string]string
		sidecar container.ContainerState
		stays   bool
	}{
		"ours":                 {nil, "exited", true},
		"killed":               {map[string]string{pidLabel: noProcess}, "running", false},
		"killed-older-release": {map[string]string{pidLabel: noProcess, bootLabel: ""}, "running", false},
		"other-container":      {map[string]string{pidLabel: noProcess, hostLabel: "job"}, "running", true},
		"other-starting":       {map[string]string{pidLabel: noProcess, hostLabel: "job"}, "created", true},
		"other-killed":         {map[string]string{hostLabel: "job"}, "exited", false},
		"same-name":            {map[string]string{pidLabel: noProcess, bootLabel: "other"}, "running", true},
		"before-a-restart":     {map[string]string{bootLabel: "other"}, "exited", false},
	} {
		_, labels := NewRun()
		maps.Copy(labels, test.labels)
		labels[RunLabel] = run
		daemon.containers[run] = container.Summary{ID: run, Labels: maps.Clone(labels), State: "running"}
		labels[SidecarLabel] = "true"
		daemon.containers[run+"-agent"] = container.Summary{ID: run + "-agent", Labels: labels, State: test.sidecar}
		if test.stays {
			want = append(want, run, run+"-agent")
		}
	}
	e, err := connect(t.Context(), socketOf(t, daemon.serve))
	if err != nil {
		t.Fatal(err)
	}
	swept, err := e.cleanOnce(t.Context(), false)
	slices.Sort(want)
	if left := slices.Sorted(maps.Keys(daemon.containers)); !slices.Equal(left, want) || err != nil {
		t.Errorf("left %v, want %v (%v)", left, want, err)
	}
	if swept != (Swept{Containers: 8, LiveRuns: 4}) {
		t.Errorf("%+v", swept)
	}
}
