package clusters

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/rpc"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/tunnel"
)

// mockDaemon behaves as Docker Desktop's documentation says that it does on a Mac: it is an arm64 virtual machine,
// with no host network and none of our files, and an inspection soon after a start shows no port or address.
// Its fields break it in other ways.
type mockDaemon struct {
	// hangsAt and refuses are ends of the paths of calls.
	hangsAt, refuses string
	// noWarmImage makes a run look as if it were the first.
	noWarmImage bool
	agent       mockAgent

	mu         sync.Mutex
	containers map[string]container.Summary
}

// mockAgent answers the calls that come before Kafka starts.
type mockAgent struct {
	memory   int64
	rulesErr error
}

func (a mockAgent) Describe(_ bool, machine *protocol.Machine) error {
	*machine = protocol.Machine{Address: netip.MustParsePrefix("172.18.0.2/16"), AvailableMemory: a.memory}
	return nil
}

func (a mockAgent) Setup(protocol.Setup, *bool) error { return a.rulesErr }

func (d *mockDaemon) start(t *testing.T) {
	d.containers = map[string]container.Summary{}
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	t.Setenv("DOCKER_HOST", "tcp://"+server.Listener.Addr().String())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

func (d *mockDaemon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := regexp.MustCompile(`^/v[\d.]+`).ReplaceAllString(r.URL.Path, "")
	body, _ := io.ReadAll(r.Body)
	switch {
	case d.hangsAt != "" && strings.HasSuffix(call, d.hangsAt):
		<-r.Context().Done()
	case d.refuses != "" && strings.HasSuffix(call, d.refuses):
		http.Error(w, "denied by policy", http.StatusForbidden)
	case strings.HasSuffix(call, "/attach"):
		d.attach(w)
	case call == "/version", call == "/info":
		_, _ = fmt.Fprintf(w, `{"Arch": "arm64", "MemTotal": %d}`, int64(8<<30))
	case strings.Contains(call, "/agent:") && !strings.Contains(call, "-arm64"),
		strings.Contains(call, "/warm:") && d.noWarmImage:
		http.NotFound(w, r)
	case strings.HasPrefix(call, "/images/"):
		_, _ = fmt.Fprint(w, `{"Id": "sha256:1", "Architecture": "arm64"}`)
	case call == "/containers/create":
		d.create(w, r.FormValue("name"), body)
	default:
		d.listOrRemove(w, r, call)
	}
}

func (d *mockDaemon) create(w http.ResponseWriter, name string, body []byte) {
	var request container.CreateRequest
	_ = json.Unmarshal(body, &request)
	host := request.HostConfig
	needsOurMachine := host.NetworkMode.IsHost() || len(host.PortBindings) > 0 || len(host.Binds) > 0
	for _, m := range host.Mounts {
		needsOurMachine = needsOurMachine || m.Type == mount.TypeBind
	}
	if needsOurMachine || request.OpenStdin && host.LogConfig.Type != "none" {
		http.Error(w, "this container needs the caller's machine, or logs its traffic", http.StatusBadRequest)
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.containers[name] = container.Summary{ID: name, Labels: request.Labels}
	_, _ = fmt.Fprintf(w, `{"Id": %q}`, name)
}

func (d *mockDaemon) listOrRemove(w http.ResponseWriter, r *http.Request, call string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.Method == http.MethodDelete {
		delete(d.containers, path.Base(call))
	}
	var listed []container.Summary
	for _, c := range d.containers {
		if call == "/containers/json" && strings.Contains(r.FormValue("filters"), c.Labels["ordeal.run"]) {
			listed = append(listed, c)
		}
	}
	_ = json.NewEncoder(w).Encode(listed)
}

func (d *mockDaemon) attach(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	_, _ = fmt.Fprint(conn, "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
	session, err := tunnel.Accept(struct {
		io.ReadCloser
		io.Writer
	}{conn, stdcopy.NewStdWriter(conn, stdcopy.Stdout)})
	server := rpc.NewServer()
	if err == nil && server.RegisterName(protocol.Service, d.agent) == nil {
		server.ServeConn(session.Calls)
	}
}
