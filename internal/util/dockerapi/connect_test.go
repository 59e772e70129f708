package dockerapi

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/client"
)

func TestTheDaemonIsFoundAsTheCLIFindsIt(t *testing.T) {
	files := fstest.MapFS{"config.json": {Data: []byte(`{"currentContext": "desktop"}`)}}
	for _, name := range []string{"desktop", "colima"} {
		meta := fmt.Appendf(nil, `{"Name": %q, "Endpoints": {"docker": {"Host": "unix:///%[1]s"}}}`, name)
		files[fmt.Sprintf("contexts/meta/%x/meta.json", sha256.Sum256([]byte(name)))] = &fstest.MapFile{Data: meta}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	defer config.SetDir(config.Dir())
	config.SetDir(dir)
	for _, test := range []struct{ host, context, want string }{
		{"", "", "unix:///desktop"},
		{"", "colima", "unix:///colima"},
		{"", "default", client.DefaultDockerHost},
		{"unix:///own", "colima", "unix:///own"},
		{"", "missing", ""},
	} {
		t.Setenv("DOCKER_HOST", test.host)
		t.Setenv("DOCKER_CONTEXT", test.context)
		if got, _, err := locate(); got != test.want || (err == nil) != (test.want != "") {
			t.Errorf("%+v: %q, %v", test, got, err)
		}
	}
}
