//go:build long

package archive

import (
	"os"
	"path/filepath"
	"testing"
)

var _ = addSamples(
	sample{"full-night", func(t *testing.T, dir string) string { return nightsOf(t, dir, catalogueNames(t)) }},
	sample{"reorder", storedRun("v1/one")},
	sample{"duplicate", storedRun("v1/two")},
	sample{"lost-delivery", storedRun("v1/three")},
	sample{"run-of-an-audit", func(t *testing.T, dir string) string {
		todaysAudit(t, dir)
		return "report.html"
	}},
	sample{"suite", func(t *testing.T, dir string) string {
		copyOf(t, "v1", dir)
		_, err := Rewrite(dir)
		must(t, err)
		return "index.html"
	}},
	sample{"old-audit", func(t *testing.T, dir string) string {
		copyOf(t, "v1-audit", dir)
		_, _, err := RewriteAudit(dir)
		must(t, err)
		return "index.html"
	}},
	sample{"old-hunt", func(t *testing.T, dir string) string {
		copyOf(t, "v1-hunt", dir)
		_, _, err := RewriteHunt(dir)
		must(t, err)
		return "index.html"
	}},
	sample{"inconclusive", func(t *testing.T, dir string) string {
		copyOf(t, "v1-audit/changed", dir)
		must(t, os.Truncate(filepath.Join(dir, "history.ordeal"), 12000))
		must(t, os.Remove(filepath.Join(dir, "result.json")))
		_, err := RewriteRun(dir)
		must(t, err)
		return "report.html"
	}},
)

func addSamples(more ...sample) bool {
	samples = append(samples, more...)
	return true
}
