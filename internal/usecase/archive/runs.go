package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Run is what a run's folder shows.
type Run struct {
	// Result is nil only beside an error.
	Result *checker.Result
	// Damage says what is wrong with the folder. Its reports were then left as they were.
	Damage error
}

// IsRun says whether a folder is one run's, and holds no suite and no other run.
func IsRun(dir string) bool {
	if !holdsRun(dir) {
		return false
	}
	found, err := search(dir)
	return err != nil && !exists(dir, suiteFile) || err == nil && len(found.parts) == 0 && len(found.single) == 1
}

func holdsRun(dir string) bool {
	return exists(dir, "history.ordeal") || exists(dir, "plan.json") && exists(dir, "scenario.yaml") ||
		reports.ReadResult(dir) != nil || exists(dir, "result.json") && holdsHistory(dir)
}

func holdsHistory(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "history*") // it fails only on a malformed pattern
	return len(names) > 0
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// RewriteRun judges a run's history again, under the claim of its result, and replaces its reports.
// If they cannot be written, the run comes with the error.
func RewriteRun(dir string) (Run, error) {
	stored := reports.ReadResult(dir)
	r := rejudge(dir, stored)
	reported := exists(dir, "result.json") || exists(dir, "report.html")
	switch {
	case r.Result == nil:
		return r, exit.Usage("%s is damaged or half-written: %w", dir, r.Damage)
	case r.Result == stored, r.Damage != nil && reported:
		return r, nil
	case stored == nil && reported && !exists(dir, "plan.json"):
		// These reports are another program's, or those of a `check` whose claim is lost.
		return Run{}, exit.Usage("%s holds a result.json or report.html, and no whole result of Ordeal's; "+
			"move them away, or name another folder with `ordeal check --out`", dir)
	}
	return r, conflictAsBadInput(reports.RewriteRun(dir, r.Result))
}

// rejudge takes the reports that `check --out` wrote, which have no history beside them, as they are.
func rejudge(dir string, stored *checker.Result) (r Run) {
	if stored != nil && !exists(dir, "plan.json") && !holdsHistory(dir) {
		return Run{Result: stored}
	}
	r.Result, r.Damage = run.Recheck(dir, stored)
	return r
}

// refresh judges an entry's run again. Its error is one of writing, and says nothing about the run.
func refresh(root string, e *reports.Entry) error {
	dir := filepath.Join(root, e.Dir)
	before := e.Result
	var r Run
	switch {
	case !filepath.IsLocal(e.Dir):
		r = Run{before, errors.New("it lies outside the suite's folder")}
	case e.Source == reports.FromSingleRun:
		r = rejudge(dir, before)
	default:
		r.Result, r.Damage = run.Recheck(dir, before)
	}
	if r.Damage == nil && reports.ReadResult(dir) == nil {
		r.Damage = errors.New("it has no whole result.json")
	}
	e.Result = r.Result
	if r.Result != nil && (before == nil || r.Result.Verdict != before.Verdict) {
		compare(dir, e)
		if before == nil && r.Result.Verdict != checker.Violation { // half a run shows nothing else
			e.Status, e.Detail = reports.Errored, ""
		}
	}
	if r.Damage != nil {
		e.Incomplete = true
		if e.Status != reports.Unexpected {
			e.Status = reports.Errored
		}
		e.Detail = join("\n", e.Detail, fmt.Sprint("the run's folder is damaged or half-written: ", r.Damage))
		return nil
	}
	if r.Result == before {
		return nil
	}
	return conflictAsBadInput(reports.RewriteRun(dir, r.Result))
}

// showUnfinished gives a page to a run that was killed or ended in an error, if it has a history. It writes no
// result.json, with which the next report would take a killed run for one that had ended.
func showUnfinished(dir string) error {
	stored := reports.ReadResult(dir)
	result, _ := run.Recheck(dir, stored) // Its entry already says that it is not whole.
	if result == nil || result == stored {
		return nil
	}
	return conflictAsBadInput(reports.RewriteRunPage(dir, result))
}

// readRun makes an entry of a run that no suite.json lists.
func readRun(root, dir string) reports.Entry {
	e := reports.Entry{Scenario: dir, Dir: dir, Status: reports.Errored}
	e.Result = reports.ReadResult(filepath.Join(root, dir))
	if e.Result != nil {
		e.Scenario = cmp.Or(e.Result.Scenario, dir)
		e.Kafka = e.Result.Cluster.Kafka
		compare(filepath.Join(root, dir), &e)
	}
	return e
}

// compare compares a run with what its own scenario expects. One that has no scenario is expected to pass.
func compare(dir string, e *reports.Entry) {
	expect := scenarios.Expect{Verdict: checker.Pass}
	options := scenarios.Options{Fixed: slices.Contains(e.Result.Rerun, "--fixed")}
	s, err := scenarios.Load(filepath.Join(dir, "scenario.yaml"), options)
	if err == nil {
		expect = s.Expect
	} else if e.ExpectedVerdict != "" && e.ExpectedVerdict != checker.Pass {
		e.Status, e.Detail = reports.Unexpected, "the verdict is now "+e.Result.Verdict
		return
	}
	suite.Compare(e, expect)
}
