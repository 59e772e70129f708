package child

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/secret"
)

func saved(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestALongLogKeepsItsStartAndItsEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "logs", "a.log")
	var all strings.Builder
	for life := range 3 {
		log := &Log{Path: path}
		for line := range 100 {
			text := fmt.Sprintf("life %d, line %d %s\n", life, line, strings.Repeat("x", 30_000))
			all.WriteString(text)
			_, _ = log.Write([]byte(text))
		}
	}
	kept := saved(t, path)
	gaps := regexp.MustCompile(`\n\[Ordeal left out (\d+) bytes here\]\n`).FindAllStringSubmatchIndex(kept, -1)
	if len(gaps) != 1 || len(kept) > 4<<20 {
		t.Fatalf("%d gaps in %d bytes", len(gaps), len(kept))
	}
	start, end := kept[:gaps[0][0]], kept[gaps[0][1]:]
	left, _ := strconv.Atoi(kept[gaps[0][2]:gaps[0][3]])
	if start+all.String()[len(start):][:left]+end != all.String() || len(start) < 1<<20 || len(end) < 1<<20 {
		t.Errorf("%d, %d and %d bytes do not make up the %d that were printed", len(start), left, len(end), all.Len())
	}
}

func TestASecretThatComesByteByByteIsMasked(t *testing.T) {
	log := &Log{Path: filepath.Join(t.TempDir(), "a.log"), Secrets: secret.New([]string{"A_TOKEN=made-up-70"}, nil)}
	for _, b := range []byte("one made-up-70\ntwo made-up-70") {
		_, _ = log.Write([]byte{b})
	}
	if tail := log.Tail(); !strings.HasSuffix(tail, "one ***\n    two ***") {
		t.Error(tail)
	}
	log.Flush()
	if saved(t, log.Path) != "one ***\ntwo ***" {
		t.Error(saved(t, log.Path))
	}
}
