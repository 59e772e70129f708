package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/exit"
	"github.com/ordeal-harness/ordeal/internal/run"
	"github.com/ordeal-harness/ordeal/internal/suite"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// maxDepth is how many folders down suites and runs are looked for.
const maxDepth = 4

// IsRun says whether a folder is one run's.
func IsRun(dir string) bool {
	return slices.ContainsFunc([]string{"plan.json", "history.ordeal", "result.json"}, func(name string) bool { return exists(dir, name) })
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// RewriteRun judges a run's history again, and replaces its reports.
func RewriteRun(dir string) (*checker.Result, error) {
	result, err := run.Check(checker.Options{}, dir)
	if err != nil {
		return nil, err
	}
	return result, reports.RewriteRun(dir, result)
}

// Rewrite writes the reports of the newest suite in or below dir, and of its runs. The suites
// before it give the trends. Runs that belong to no suite make one, if there is no other.
func Rewrite(dir string) (reports.Suite, error) {
	own, err := load(dir, ".")
	if own != nil && !own.Merged {
		rewriteRuns(dir, &own.Suite)
		return own.Suite, reports.RewriteSuite(dir, own.Suite, false)
	}
	if err != nil || own == nil && (exists(dir, "index.html") || exists(dir, "junit.xml") || exists(dir, "summary.md")) {
		return reports.Suite{}, exit.With(exit.BadInput, errors.Join(err,
			fmt.Errorf("%s holds files that a report would replace, and no suite.json says that they are Ordeal's; move them away", dir)))
	}
	parts, loose, damaged, err := search(dir)
	if err != nil {
		return reports.Suite{}, exit.With(exit.BadInput, err)
	}
	nights := gather(parts)
	if len(nights) == 0 {
		nights = []reports.Suite{{Entries: loose, Merged: true}}
	}
	newest := nights[len(nights)-1]
	newest.Earlier = nights[:len(nights)-1]
	if newest.Entries = append(newest.Entries, damaged...); len(newest.Entries)+len(parts) == 0 {
		return newest, exit.Usage("%s holds no run and no suite, down to %d folders deep", dir, maxDepth)
	}
	if len(damaged) > 0 {
		newest.Incomplete = strings.TrimPrefix(newest.Incomplete+", a suite's record is damaged", ", ")
	}
	rewriteRuns(dir, &newest)
	return newest, reports.RewriteSuite(dir, newest, true)
}

// load returns nil if a folder below root has no suite.json.
func load(root, dir string) (*part, error) {
	path := filepath.Join(root, dir, "suite.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	p := &part{dir: dir}
	if err == nil {
		p.Suite, err = reports.ReadSuiteJSON(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	for i, e := range p.Entries {
		if e.Dir != "" {
			p.Entries[i].Dir = filepath.Join(dir, e.Dir)
		}
	}
	return p, nil
}

func search(root string) (parts []*part, loose, damaged []reports.Entry, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		if dir == "." || err == nil && !entry.IsDir() {
			return err
		}
		var p *part
		if err == nil {
			p, err = load(root, dir)
		}
		switch {
		case err != nil:
			damaged = append(damaged, reports.Entry{Scenario: dir, Status: reports.Errored, Detail: err.Error()})
		case p != nil && !p.Merged:
			parts = append(parts, p)
		case IsRun(filepath.Join(root, dir)):
			loose = append(loose, looseRun(root, dir))
		case strings.Count(dir, "/")+1 < maxDepth:
			return nil
		}
		return fs.SkipDir
	})
	if err != nil {
		err = fmt.Errorf("read %s: %w", root, err)
	}
	return parts, loose, damaged, err
}

// looseRun holds a run to what its own scenario expects.
func looseRun(root, dir string) reports.Entry {
	e := reports.Entry{Scenario: dir, Dir: dir, Status: reports.AsExpected}
	if e.Result = stored(filepath.Join(root, dir)); e.Result == nil {
		return e
	}
	expect := scenarios.Expect{Verdict: checker.Pass}
	if s, err := scenarios.Load(filepath.Join(root, dir, "scenario.yaml"), scenarios.Options{Fixed: slices.Contains(e.Result.Rerun, "--fixed")}); err == nil {
		expect = s.Expect
	}
	e.Scenario, e.Kafka = cmp.Or(e.Result.Scenario, dir), e.Result.Cluster.Kafka
	suite.Hold(&e, expect)
	return e
}

// stored returns nil unless a folder has a whole result.json.
func stored(dir string) (r *checker.Result) {
	data, err := os.ReadFile(filepath.Join(dir, "result.json"))
	if err != nil || json.Unmarshal(data, &r) != nil || r == nil || r.Verdict == "" {
		return nil
	}
	return r
}

// rewriteRuns rewrites the runs that are whole. It marks the others, and leaves them as they are.
func rewriteRuns(root string, s *reports.Suite) {
	damaged := 0
	for i := range s.Entries {
		e := &s.Entries[i]
		if e.Dir == "" || e.Status != reports.AsExpected && e.Status != reports.Unexpected {
			continue
		}
		if err := refresh(root, e); err != nil {
			e.Status, e.Result, e.Detail = reports.Errored, nil, "the run's folder is damaged or half-written: "+err.Error()
			damaged++
		}
	}
	if damaged > 0 {
		s.Incomplete = strings.TrimPrefix(fmt.Sprintf("%s, %d of the runs' folders cannot be read", s.Incomplete, damaged), ", ")
	}
}

func refresh(root string, e *reports.Entry) error {
	dir := filepath.Join(root, e.Dir)
	if !filepath.IsLocal(e.Dir) || e.Result == nil || stored(dir) == nil {
		return errors.New("it has no whole result.json")
	}
	result, err := run.Check(checker.Options{}, dir)
	if err != nil {
		return err
	}
	if result.Verdict != e.Result.Verdict || result.Counts.Events != e.Result.Counts.Events {
		return fmt.Errorf("its history gives %s after %d events, and gave %s after %d", result.Verdict, result.Counts.Events, e.Result.Verdict, e.Result.Counts.Events)
	}
	e.Result = result
	return reports.RewriteRun(dir, result)
}
