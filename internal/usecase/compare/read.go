package compare

import (
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
)

// read returns the runs of a suite's folder, or that of a run's. It leaves out those that were skipped.
func read(dir string) (runs []reports.Entry, err error) {
	entries, err := entriesIn(dir)
	for _, e := range entries {
		if e.Status == reports.Skipped {
			continue
		}
		// An earlier release stored no figures, which its history still gives.
		if e.Result != nil && e.Result.Availability == nil && filepath.IsLocal(e.Dir) {
			e.Result, _ = run.Recheck(filepath.Join(dir, e.Dir), e.Result) // with damage, it stays without them
		}
		runs = append(runs, e)
	}
	return runs, err
}

func entriesIn(dir string) ([]reports.Entry, error) {
	if r := reports.ReadResult(dir); r != nil {
		return []reports.Entry{{Scenario: r.Scenario, Dir: ".", Status: reports.AsExpected, Result: r}}, nil
	}
	data, err := os.ReadFile(filepath.Join(dir, "suite.json"))
	if err != nil {
		return nil, exit.Usage("%s is the folder of neither a run nor a suite: %w", dir, err)
	}
	suite, err := reports.ReadSuiteJSON(data)
	if err != nil {
		return nil, exit.Usage("the suite.json of %s cannot be read: %w", dir, err)
	}
	return suite.Entries, nil
}
