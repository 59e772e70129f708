package hunt

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/exit"
	"github.com/ordeal-harness/ordeal/internal/shell"
)

// Bag is what a hunt brought home. Its JSON form is hunt.json.
type Bag struct {
	Version  int     `json:"version"`
	Scenario string  `json:"scenario"`
	Cluster  string  `json:"cluster"`
	Seed     int64   `json:"seed"`
	Seconds  float64 `json:"seconds"`
	// Runs leaves out one that the end of the time cut short.
	Runs         int        `json:"runs"`
	Passed       int        `json:"passed"`
	Inconclusive int        `json:"inconclusive"`
	Errors       int        `json:"errors"`
	States       int        `json:"states"`
	Findings     []*Finding `json:"findings"`
}

// Finding is the first run with a set of anomalies that no earlier finding covers.
type Finding struct {
	Anomalies []string `json:"anomalies"`
	// Dir is its run folder, within the hunt's.
	Dir     string  `json:"dir"`
	Seconds float64 `json:"seconds"`
	// Runs counts those that found the same.
	Runs int `json:"runs"`
}

func (b *Bag) save(dir string) error {
	text, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "hunt.json"), append(text, '\n'), 0o666)
}

// ExitCode is 1 for a finding, and else 0 if any run passed.
func (b *Bag) ExitCode() int {
	switch {
	case len(b.Findings) > 0:
		return exit.Violation
	case b.Passed > 0:
		return exit.Pass
	case b.Errors > 0:
		return exit.Broken
	}
	return exit.Inconclusive
}

// Text tells of a hunt that was made in dir.
func (b *Bag) Text(dir string) string {
	headline := map[int]string{exit.Violation: "✗ FOUND", exit.Pass: "✓ NOTHING FOUND"}[b.ExitCode()]
	if headline == "" {
		headline = "? NO RUN PASSED"
	}
	lines := []string{
		fmt.Sprintf("%s  %s on the %s cluster, with seed %d", headline, b.Scenario, b.Cluster, b.Seed),
		fmt.Sprintf("  %d runs in %.0f s reached %d states: %d passed, %d were inconclusive, %d had an error", b.Runs, b.Seconds, b.States, b.Passed, b.Inconclusive, b.Errors),
	}
	if b.Errors > 0 {
		lines = append(lines, "  the first error is in "+filepath.Join(dir, "error"))
	}
	for _, f := range b.Findings {
		lines = append(lines, fmt.Sprintf("  %s, first after %.0f s, in %d of the runs; next: %s",
			strings.Join(f.Anomalies, ", "), f.Seconds, f.Runs, shell.Ordeal("", "shrink", filepath.Join(dir, f.Dir))))
	}
	return strings.Join(lines, "\n")
}
