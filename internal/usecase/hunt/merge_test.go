package hunt

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestMergedShardsLoseNoFindingAndPassOnlyIfWhole(t *testing.T) {
	shard := func(h reports.Hunt) string {
		h.Version, h.Findings = 1, append([]*reports.Finding{}, h.Findings...)
		text, _ := json.Marshal(h)
		return string(text)
	}
	clean := shard(reports.Hunt{Runs: 3, Passed: 3, Finished: true})
	found := shard(reports.Hunt{Runs: 2, Passed: 1, Findings: []*reports.Finding{
		{Anomalies: []string{"lost-write"}, Dir: "finding-1-lost-write", Runs: 1},
	}})
	const violation = `{"version": 1, "verdict": "violation", "claim": {"delivery": "at-least-once"},
		"anomalies": [{"kind": "lost-write"}]}`
	for name, c := range map[string]struct {
		first      map[string]string
		failure    error
		code, runs int
	}{
		"whole":                        {map[string]string{summaryFile: clean}, nil, exit.Pass, 6},
		"a shard is lost":              {nil, errors.New("evicted"), exit.Broken, 3},
		"a record is damaged":          {map[string]string{summaryFile: "{"}, nil, exit.Broken, 3},
		"a lost attempt had a finding": {map[string]string{summaryFile: found}, nil, exit.Violation, 5},
		"and had not listed it yet": {
			map[string]string{summaryFile: clean, "finding-1-lost-write/result.json": violation},
			nil, exit.Violation, 7,
		},
	} {
		h := Hunt{Start: &run.Job{Scenario: &scenarios.Scenario{Name: "keyed"}}, Dir: t.TempDir()}
		files := map[string]string{"second/" + summaryFile: clean}
		for name, text := range c.first {
			files["first/"+name] = text
		}
		for name, text := range files {
			path := filepath.Join(h.Dir, name)
			err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
			if err != nil {
				t.Fatal(err)
			}
		}
		_, err := h.Merge([]string{"first", "second"}, c.failure)
		stored, readErr := reports.ReadHunt(h.Dir)
		if readErr != nil || (err != nil) != (c.code == exit.Broken) {
			t.Fatalf("%s: %v, %v", name, err, readErr)
		}
		if code := (*Summary)(stored).ExitCode(); code != c.code || stored.Runs != c.runs {
			t.Errorf("%s: exit %d after %d runs", name, code, stored.Runs)
		}
		if c.code == exit.Violation && stored.Findings[0].Dir != filepath.Join("first", "finding-1-lost-write") {
			t.Errorf("%s: the finding is in %s", name, stored.Findings[0].Dir)
		}
	}
}
