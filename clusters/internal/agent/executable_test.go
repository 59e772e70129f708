package agent

import (
	"bytes"
	"debug/elf"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

// Equal versions mean that the agent which users compile is the one that was tested.
func TestTheAgentsModuleFollowsOrdeals(t *testing.T) {
	parse := func(path string) *modfile.File {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := modfile.Parse(path, text, nil)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	root, own := parse("../../../go.mod"), parse("program.mod")
	if own.Go.Version != root.Go.Version {
		t.Errorf("program.mod needs the line `go %s`", root.Go.Version)
	}
	versions := map[string]string{}
	for _, required := range root.Require {
		versions[required.Mod.Path] = required.Mod.Version
	}
	for _, required := range own.Require {
		if want := versions[required.Mod.Path]; required.Mod.Version != want {
			t.Errorf("program.mod needs %s %s, and program.sum its two lines of go.sum", required.Mod.Path, want)
		}
	}
}

func TestTheAgentIsStaticAndSmallWhateverTheUsersSettings(t *testing.T) {
	t.Setenv("GOFLAGS", "-race -mod=vendor")
	t.Setenv("CGO_ENABLED", "1")
	t.Setenv("GOOS", "darwin")
	content, err := For(runtime.GOARCH).Bytes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	program, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	if program.Section(".interp") != nil || len(content) > 12<<20 {
		t.Errorf("it has %d bytes, and the loader %v", len(content), program.Section(".interp"))
	}
}

func TestAMissingToolchainIsNamedWithItsRemedy(t *testing.T) {
	t.Setenv("PATH", "")
	neverPrebuilt := For("s390x")
	if _, err := neverPrebuilt.ID(); err != nil {
		t.Error(err)
	}
	if _, err := neverPrebuilt.Bytes(t.Context()); err == nil || !strings.Contains(err.Error(), "release archive") {
		t.Error(err)
	}
}
