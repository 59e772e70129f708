package archive

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/reports"
)

// oneNight is the most time between the starts of two shards of one suite.
const oneNight = 12 * time.Hour

// part is one folder's suite, which may be a shard. Its entries' folders are relative to the root.
type part struct {
	reports.Suite
	dir string
}

// gather joins shards into suites, the oldest first. Nothing but their plan says for sure that two
// shards belong together, so the likeliest are joined first: those with one folder and one seed.
func gather(parts []*part) (nights []reports.Suite) {
	slices.SortStableFunc(parts, func(a, b *part) int { return a.Started.Compare(b.Started) })
	var groups [][]*part
	for _, p := range parts {
		groups = append(groups, []*part{p})
	}
	for _, need := range []struct{ folder, seed bool }{{true, true}, {true, false}, {false, true}, {false, false}} {
		var joined [][]*part
		for _, g := range groups {
			at := slices.IndexFunc(joined, func(earlier []*part) bool {
				a, b := earlier[0], g[0]
				return a.Shards > 1 && a.Shards == b.Shards && a.Plan == b.Plan && b.Started.Sub(a.Started) < oneNight && !overlap(earlier, g) &&
					(!need.folder || filepath.Dir(a.dir) == filepath.Dir(b.dir)) && (!need.seed || a.Seed == b.Seed)
			})
			if at < 0 {
				joined = append(joined, g)
			} else {
				joined[at] = append(joined[at], g...)
			}
		}
		groups = joined
	}
	for _, g := range groups {
		nights = append(nights, merge(g))
	}
	return nights
}

func overlap(a, b []*part) bool {
	return slices.ContainsFunc(a, func(p *part) bool { return shard(b, p.Shard) != nil })
}

func shard(parts []*part, number int) *part {
	if at := slices.IndexFunc(parts, func(p *part) bool { return max(p.Shard, 1) == number }); at >= 0 {
		return parts[at]
	}
	return nil
}

// merge puts the shards' runs in the order of one whole suite, which deals them out in turn.
func merge(parts []*part) reports.Suite {
	first := parts[0]
	s, shards := reports.Suite{Started: first.Started, Seed: first.Seed, Plan: first.Plan, Merged: true}, max(first.Shards, 1)
	slices.SortFunc(parts, func(a, b *part) int { return a.Shard - b.Shard })
	for turn := 0; slices.ContainsFunc(parts, func(p *part) bool { return turn < len(p.Entries) }); turn++ {
		for _, p := range parts {
			if turn < len(p.Entries) {
				s.Entries = append(s.Entries, p.Entries[turn])
			}
		}
	}
	var missing []string
	for number := 1; number <= shards; number++ {
		if name := fmt.Sprintf("shard %d of %d", number, shards); shard(parts, number) == nil {
			missing = append(missing, name+" is missing")
			s.Entries = append(s.Entries, reports.Entry{Scenario: name, Status: reports.Errored, Detail: "this shard is missing, so its scenarios are not in the report"})
		}
	}
	s.Incomplete = strings.Join(missing, ", ")
	return s
}
