package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/reports"
)

// Rewrite writes, in dir, the reports of the newest night in or below it, and those of that night's
// runs. The nights before it give the trends. Runs that belong to no suite are shown beside it.
//
// If a report cannot be written, the suite comes with the error.
func Rewrite(dir string) (reports.Suite, error) {
	return rewrite(dir, func(parts []*part) reports.Suite { return newestNight(gather(parts)) })
}

// Merge is Rewrite for the jobs of one CI run. Every suite counts, and none is an earlier night of another.
func Merge(dir string) (reports.Suite, error) { return rewrite(dir, mergeAll) }

func rewrite(dir string, combine func([]*part) reports.Suite) (reports.Suite, error) {
	found, err := search(dir)
	if err != nil {
		return reports.Suite{}, exit.With(exit.BadInput, err)
	}
	if len(found.parts)+len(found.single) == 0 {
		return reports.Suite{}, exit.Usage("%s holds no run and no suite", dir)
	}
	s := combine(found.parts)
	s.Entries = append(s.Entries, found.single...)
	// A suite's own suite.json is the record of its runs, and so is never replaced by a merged one.
	own := slices.IndexFunc(found.parts, func(p *part) bool { return p.dir == "." })
	s.Merged = own < 0
	if !s.Merged && len(found.parts) == 1 {
		s.Shard, s.Shards = found.parts[0].Shard, found.parts[0].Shards
	}
	_ = found.rewriteKinds() // Their runs' pages link to them only if they are there. They are written again below.
	err = rewriteRuns(dir, &s)
	found.single = s.Entries[len(s.Entries)-len(found.single):] // as they are judged now
	return s, errors.Join(err, found.rewriteKinds(), conflictAsBadInput(reports.RewriteSuite(dir, s, s.Merged)))
}

// rewriteRuns rewrites the runs that are intact. It marks the others, and leaves them as they are.
// The error is that of the first run whose reports could not be written.
func rewriteRuns(root string, s *reports.Suite) (first error) {
	damaged := 0
	for i := range s.Entries {
		e := &s.Entries[i]
		var err error
		switch {
		case e.Dir == "" || e.Source == reports.FromEarlierNight:
			continue
		case e.Judged() || e.Source == reports.FromSingleRun:
			err = refresh(root, e)
		case filepath.IsLocal(e.Dir):
			err = showUnfinished(filepath.Join(root, e.Dir))
		}
		if err != nil && first == nil {
			first = fmt.Errorf("%s: %w", e.Dir, err)
		}
		if e.Incomplete {
			damaged++
		}
	}
	if damaged > 0 {
		folders := english.Plural(damaged, "run's folder is", "runs' folders are")
		s.Incomplete = join(", ", s.Incomplete, folders+" damaged")
	}
	return first
}

// conflictAsBadInput makes it bad input that somebody else's file is in a report's way.
func conflictAsBadInput(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return exit.With(exit.BadInput, err)
	}
	return err
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), separator)
}
