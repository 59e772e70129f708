package storage

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
)

func TestADamagedCacheIsAMiss(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "format")
	err := storeCached(path, protocol.Files{"a": []byte("b")})
	if err != nil || string(loadCached(path)["a"]) != "b" {
		t.Fatal(err)
	}
	intact, _ := os.ReadFile(path)
	for i := range intact {
		flipped := append([]byte{}, intact...)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{intact[:i], flipped} {
			_ = os.WriteFile(path, damaged, 0o666)
			if loadCached(path) != nil {
				t.Fatalf("%q was taken", damaged)
			}
		}
	}
}

// fakeTool stands for Kafka's storage tool and the disk that it writes to.
type fakeTool struct{ runs [][]string }

func (*fakeTool) Write(context.Context, protocol.Files) error { return nil }

func (*fakeTool) Read(context.Context, string) (protocol.Files, error) {
	return protocol.Files{"meta.properties": nil, "bootstrap.checkpoint": []byte("records")}, nil
}

func (f *fakeTool) java(_ context.Context, arguments []string) error {
	f.runs = append(f.runs, arguments)
	return nil
}

func TestTheToolRunsOnceForEachImageAndFeatureLevel(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	tool := &fakeTool{}
	for _, step := range []struct {
		image       string
		level, runs int
	}{{"a", 0, 1}, {"a", 0, 1}, {"a", 2, 2}, {"b", 2, 3}} {
		formatter := Formatter{
			ImageID: step.image, ClusterID: NewUUID(), Features: map[string]int{"transaction.version": step.level},
			Disk: tool, Java: tool.java,
		}
		files, err := formatter.BootstrapFiles(t.Context())
		if err != nil || len(files) != 1 || string(files["bootstrap.checkpoint"]) != "records" {
			t.Fatalf("%+v: %q, %v", step, files, err)
		}
		if len(tool.runs) != step.runs {
			t.Errorf("%+v: the tool has run %d times", step, len(tool.runs))
		}
	}
	if !slices.Contains(tool.runs[0], "--feature=transaction.version=0") {
		t.Errorf("the tool got %q", tool.runs[0])
	}
}

func TestEachNewDiskHasItsOwnDirectoryID(t *testing.T) {
	node := nodeconfig.Node{ID: 2, Role: nodeconfig.Broker}
	first := string(MetaFile("c", node)["broker-2/data/meta.properties"])
	second := string(MetaFile("c", node)["broker-2/data/meta.properties"])
	if first == second || !strings.Contains(first, "cluster.id=c\n") || !strings.Contains(first, "node.id=2\n") {
		t.Errorf("%q and %q", first, second)
	}
}
