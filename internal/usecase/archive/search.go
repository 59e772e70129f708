package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
)

const suiteFile = "suite.json"

// part is one folder's suite, which may be a shard. Its entries' folders are relative to the root.
type part struct {
	reports.Suite
	dir string
	// damaged says that its suite.json cannot be read, so that its runs' folders stand in for it.
	damaged bool
	// job tells the jobs of a CI matrix apart, where several may run the same shard. It is empty outside a merge.
	job string
}

// contents is all that is stored in and below root.
type contents struct {
	root  string
	parts []*part
	// single are the runs that belong to no suite, and the folders that could not be searched.
	single []reports.Entry
	// kinds are the folders of the hunts and audits below root.
	kinds []string
}

func search(root string) (*contents, error) {
	c := &contents{root: root}
	suites := map[string]*part{}
	listed := map[string]bool{}
	err := fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && dir == ".":
			return fmt.Errorf("read %s: %w", root, err)
		case err != nil:
			c.single = append(c.single, gap(dir, "this folder cannot be read: "+err.Error()))
			return nil
		case entry.Type() == fs.ModeSymlink && c.leadsToOtherRuns(dir):
			c.single = append(c.single, gap(dir, "this link leads to runs elsewhere, which are not in the report"))
			return nil
		case !entry.IsDir():
			return nil
		}
		if path := filepath.Join(root, dir); dir != "." && (IsHunt(path) || IsAudit(path)) {
			c.kinds = append(c.kinds, dir)
		}
		p, err := load(root, dir)
		if err != nil && dir == "." {
			return fmt.Errorf("%w; it is left as it is, so move it away to get a report of the rest", err)
		} else if err != nil {
			p = &part{dir: dir, damaged: true, Suite: reports.Suite{Entries: []reports.Entry{gap(dir, err.Error())}}}
		}
		if p != nil && !p.Merged {
			c.parts = append(c.parts, p)
			suites[dir] = p
			for _, e := range p.Entries {
				listed[e.Dir] = true
			}
		}
		if !listed[dir] && holdsRun(filepath.Join(root, dir)) {
			c.place(readRun(root, dir), suites[filepath.Dir(dir)])
		}
		return nil
	})
	for _, p := range c.parts {
		if p.damaged {
			p.Started = c.startOfDamaged(p)
		}
	}
	return c, err
}

// gap stands for something whose runs cannot be shown.
func gap(name, why string) reports.Entry {
	return reports.Entry{Scenario: name, Status: reports.Errored, Detail: why, Incomplete: true}
}

// load returns nil if a folder below root has no suite.json.
func load(root, dir string) (*part, error) {
	path := filepath.Join(root, dir, suiteFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	p := &part{dir: dir}
	if err == nil {
		p.Suite, err = reports.ReadSuiteJSON(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, or not Ordeal's: %w", path, err)
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		if e.Dir != "" {
			e.Dir = filepath.Join(dir, e.Dir)
		}
		if e.Status == reports.Errored { // an older release let an error outrank a violation
			suite.MarkFailed(e, e.ExpectedVerdict, e.Detail)
		}
	}
	return p, nil
}

// place gives a run that no suite.json lists to the suite whose folder it is in, if that suite was
// killed before it could list the run, or has lost its list. Otherwise it is a single run.
func (c *contents) place(e reports.Entry, p *part) {
	if p != nil && p.damaged {
		p.Entries = append(p.Entries, e)
		return
	}
	if p != nil && e.Dir != p.dir {
		if at := p.plannedFor(e); at >= 0 {
			if planned := p.Entries[at]; e.Result == nil {
				planned.Dir = e.Dir
				planned.Result = rejudge(filepath.Join(c.root, e.Dir), nil).Result
				suite.MarkFailed(&planned, planned.ExpectedVerdict, planned.Detail)
				e = planned
			}
			p.Entries[at] = e
			return
		}
	}
	e.Source = reports.FromSingleRun
	c.single = append(c.single, e)
}

// plannedFor returns the index of the entry that was waiting for a run, or -1. A run with no result has only its
// folder's name, which begins with the scenario and maybe the version. Several may have been under way, so the
// longest beginning decides.
func (p *part) plannedFor(e reports.Entry) int {
	at := -1
	longest := 0
	for i, planned := range p.Entries {
		if !planned.NotRun() {
			continue
		}
		if e.Result != nil {
			if planned.Scenario == e.Scenario && planned.Kafka == e.Kafka {
				return i
			}
			continue
		}
		for _, name := range []string{planned.Scenario, planned.Scenario + "-" + planned.Kafka} {
			if len(name) > longest && strings.HasPrefix(filepath.Base(e.Dir), name) {
				at = i
				longest = len(name)
			}
		}
	}
	return at
}

// leadsToOtherRuns says whether a link leads out of the root, to a run, a suite or a folder of those.
// It is not followed, since their reports would be written there.
func (c *contents) leadsToOtherRuns(link string) bool {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path)
		return path
	}
	target := resolve(filepath.Join(c.root, link))
	if within, err := filepath.Rel(resolve(c.root), target); target == "" || err == nil && filepath.IsLocal(within) {
		return false
	}
	patterns := []string{suiteFile, "*/" + suiteFile, "*/plan.json"}
	return holdsRun(target) || slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(os.DirFS(target), pattern)
		return len(names) > 0
	})
}
