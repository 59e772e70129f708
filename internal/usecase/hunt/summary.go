package hunt

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// Summary is the result of a hunt. Its JSON form is hunt.json.
type Summary struct {
	Version  int     `json:"version"`
	Scenario string  `json:"scenario"`
	Cluster  string  `json:"cluster"`
	Seed     int64   `json:"seed"`
	Seconds  float64 `json:"seconds"`
	// Runs leaves out those that the end of the time cut short.
	Runs         int        `json:"runs"`
	Passed       int        `json:"passed"`
	Inconclusive int        `json:"inconclusive"`
	Errors       int        `json:"errors"`
	States       int        `json:"states"`
	Findings     []*Finding `json:"findings"`
	Problems     []*Problem `json:"problems"`
	// Finished is false while the hunt goes on, and if an error ended it. Error is then that one.
	Finished bool   `json:"finished"`
	Error    string `json:"error,omitempty"`
	// Connection holds the flags that reach an external cluster, without its password. A run folder never gives them.
	Connection []string `json:"-"`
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

const summaryFile = "hunt.json"

// reserve makes dir this hunt's. Only one of two that try it at once succeeds.
func reserve(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, summaryFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return exit.Usage("%s is another hunt's, and --out never overwrites; name another folder", dir)
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// save replaces the file atomically, so that a full disk leaves the last totals.
func (s *Summary) save(dir string) error {
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	draft := filepath.Join(dir, ".draft-"+rand.Text())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, append(text, '\n'), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(dir, summaryFile))
}

// ExitCode is 1 for a finding, else 4 after an error, else 3 after a problem or if no run passed.
func (s *Summary) ExitCode() int {
	switch {
	case len(s.Findings) > 0:
		return exit.Violation
	case s.Errors > 0 || s.Error != "":
		return exit.Broken
	case s.Passed == 0 || slices.ContainsFunc(s.Problems, func(p *Problem) bool { return !p.Recovered }):
		return exit.Inconclusive
	}
	return exit.Pass
}

// Text describes, for a terminal, the hunt whose folder is dir.
func (s *Summary) Text(dir string) string {
	headline := map[int]string{
		exit.Violation: "✗ FOUND", exit.Pass: "✓ NOTHING FOUND",
		exit.Broken: "! ERROR", exit.Inconclusive: "? INCONCLUSIVE",
	}[s.ExitCode()]
	if s.ExitCode() == exit.Inconclusive && s.Passed == 0 {
		headline = "? NO RUN PASSED"
	}
	lines := []string{
		fmt.Sprintf("%s  %s on the %s cluster, with seed %d", headline, s.Scenario, s.Cluster, s.Seed),
		fmt.Sprintf("  %d runs in %.0f s reached %d states: %d passed, %d were inconclusive, %d had an error",
			s.Runs, s.Seconds, s.States, s.Passed, s.Inconclusive, s.Errors),
	}
	if s.Error != "" {
		lines = append(lines, "  an error ended the hunt early: "+s.Error)
	}
	if s.Errors > 0 {
		lines = append(lines, "  the first error is in "+filepath.Join(dir, "error"))
	}
	for _, p := range s.Problems {
		first := filepath.Join(dir, p.Dirs[0])
		lines = append(lines, fmt.Sprintf("  in %d of the runs, first in %s: %s", p.Runs, first, p.Summary))
	}
	for _, f := range s.Findings {
		next := shell.Ordeal("", "shrink", filepath.Join(dir, f.Dir), s.Connection...)
		lines = append(lines, fmt.Sprintf("  %s, first after %.0f s, in %d of the runs; next: %s",
			strings.Join(f.Anomalies, ", "), f.Seconds, f.Runs, next))
	}
	return strings.Join(lines, "\n")
}
