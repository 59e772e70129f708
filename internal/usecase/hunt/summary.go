package hunt

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
	"github.com/ordeal-harness/ordeal/reports"
)

// Summary is the result of a hunt. Its JSON form is hunt.json.
type Summary reports.Hunt

func (s *Summary) report() *reports.Hunt { return (*reports.Hunt)(s) }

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

// save replaces the file and the page atomically, so that a full disk leaves the last totals.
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
	if err := os.Rename(draft, filepath.Join(dir, summaryFile)); err != nil {
		return err
	}
	return reports.RewriteHunt(dir, s.report())
}

// ExitCode is 1 for a finding, else 4 after an error, else 3 after a problem or if no run passed.
func (s *Summary) ExitCode() int {
	if verdict := s.report().Verdict(); verdict != reports.Errored {
		return exit.OfVerdict(verdict)
	}
	return exit.Broken
}

// Text describes, for a terminal, the hunt whose folder is dir.
func (s *Summary) Text(dir string) string {
	lines := []string{
		fmt.Sprintf("%s  %s on the %s cluster, with seed %d", s.report().Headline(), s.Scenario, s.Cluster, s.Seed),
		fmt.Sprintf("  %s in %.0f s reached %s: %d passed, %d inconclusive, %d with an error",
			english.Plural(s.Runs, "run", ""), s.Seconds, english.Plural(s.States, "state", ""),
			s.Passed, s.Inconclusive, s.Errors),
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
	lines = append(lines, "  report: "+run.IndexPath(dir))
	for _, f := range s.Findings {
		next := shell.Ordeal("", "shrink", filepath.Join(dir, f.Dir), s.Connection...)
		lines = append(lines, fmt.Sprintf("  %s, first after %.0f s, in %d of the runs; next: %s",
			f.Title(), f.Seconds, f.Runs, next))
		if f.Unconfirmed {
			lines = append(lines, "    unconfirmed, since the embedded cluster is not Kafka; to confirm it: "+
				shell.Ordeal("", "replay", filepath.Join(dir, f.Dir), "--cluster", "docker"))
		}
	}
	return strings.Join(lines, "\n")
}
