package fleet

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
)

func TestADamagedCacheIsAMiss(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "format")
	if err := storeCached(path, agent.Files{"a": []byte("b")}); err != nil || string(loadCached(path)["a"]) != "b" {
		t.Fatal(err)
	}
	whole, _ := os.ReadFile(path)
	for i := range whole {
		flipped := append([]byte{}, whole...)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if _ = os.WriteFile(path, damaged, 0o666); loadCached(path) != nil {
				t.Fatalf("%q was taken", damaged)
			}
		}
	}
}

func TestAValueCannotAddASetting(t *testing.T) {
	if got := string(properties(map[string]string{"a": "1\nb=2\\"})); got != `a=1\u000ab=2\u005c`+"\n" {
		t.Error(got)
	}
}
