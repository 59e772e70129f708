package archive

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
)

func TestAMergeCountsEveryJob(t *testing.T) {
	type job struct {
		plan          string
		shard, shards int
		outcome       byte
	}
	for name, test := range map[string]struct {
		jobs       []job
		code, runs int
	}{
		"two plans":              {[]job{{"a", 1, 2, 'g'}, {"b", 2, 2, 'g'}, {"a", 2, 2, 'g'}, {"b", 1, 2, 'g'}}, 0, 4},
		"a missing shard":        {[]job{{"a", 1, 2, 'g'}, {"b", 2, 2, 'g'}, {"b", 1, 2, 'g'}}, 3, 4},
		"failed, then passed":    {[]job{{"a", 1, 1, 'b'}, {"a", 1, 1, 'g'}}, 1, 2},
		"failed in another plan": {[]job{{"a", 1, 1, 'b'}, {"b", 1, 1, 'g'}}, 1, 2},
		"stopped, then repeated": {[]job{{"a", 1, 1, 's'}, {"a", 1, 1, 'g'}}, 0, 1},
		"stopped in another job": {[]job{{"a", 1, 1, 's'}, {"a", 1, 1, 'g'}}, 4, 2},
		"stopped, not repeated":  {[]job{{"a", 1, 1, 's'}, {"b", 1, 1, 'g'}}, 4, 2},
	} {
		root := t.TempDir()
		folder := "job-"
		if strings.Contains(name, "then") {
			folder = "job-attempt-"
		}
		for i, j := range test.jobs { // a day apart, which Rewrite would take for separate nights
			store(t, filepath.Join(root, fmt.Sprint(folder, i)), reports.Suite{
				Started: night(i), Seed: 7, Plan: j.plan, Shard: j.shard, Shards: j.shards,
				Entries: []reports.Entry{entry("payments", j.outcome)},
			})
		}
		merged, err := Merge(root)
		must(t, err)
		if code := suite.ExitCode(merged); code != test.code || len(merged.Entries) != test.runs {
			t.Errorf("%s: exit code %d with %d runs", name, code, len(merged.Entries))
		}
	}
}
