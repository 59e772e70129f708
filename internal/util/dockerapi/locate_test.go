package dockerapi

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/client"
)

func TestTheDaemonIsSoughtAsTheCLIAndThenAsTestcontainersSeekIt(t *testing.T) {
	files := fstest.MapFS{
		"config.json":                 {Data: []byte(`{"currentContext": "desktop"}`)},
		".testcontainers.properties":  {Data: []byte("docker.host=unix\\:///second\ntc.host=unix:///first\n")},
		"run/podman/podman.sock":      {},
		"run/docker.sock":             {},
		".colima/default/docker.sock": {},
	}
	for _, name := range []string{"desktop", "colima"} {
		meta := fmt.Appendf(nil, `{"Name": %q, "Endpoints": {"docker": {"Host": "unix:///%[1]s"}}}`, name)
		files[fmt.Sprintf("contexts/meta/%x/meta.json", sha256.Sum256([]byte(name)))] = &fstest.MapFile{Data: meta}
	}
	home := t.TempDir()
	if err := os.CopyFS(home, files); err != nil {
		t.Fatal(err)
	}
	defer config.SetDir(config.Dir())
	config.SetDir(home)
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", home)
	t.Setenv("XDG_RUNTIME_DIR", home+"/run")
	const sought = "/desktop /first /second ~/run/docker.sock ~/.colima/default/docker.sock ~/run/podman/podman.sock"
	for _, test := range []struct{ host, context, want string }{
		{"", "", sought},
		{"", "colima", "/colima"},
		{"", "default", strings.TrimPrefix(client.DefaultDockerHost, "unix://")},
		{"unix:///own", "colima", "/own"},
		{"", "missing", ""},
	} {
		t.Setenv("DOCKER_HOST", test.host)
		t.Setenv("DOCKER_CONTEXT", test.context)
		places, err := locate()
		var paths []string
		for i, p := range places {
			path := strings.Replace(strings.TrimPrefix(p.Host, "unix://"), home, "~", 1)
			if i == 0 || !slices.Contains(usualSockets(), path) { // not those that this machine happens to have
				paths = append(paths, path)
			}
		}
		if got := strings.Join(paths, " "); got != test.want || (err == nil) != (test.want != "") {
			t.Errorf("%+v: %q, %v", test, got, err)
		}
	}
}
