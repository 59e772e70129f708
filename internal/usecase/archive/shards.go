package archive

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/reports"
)

// oneNight is the most time between the starts of two shards, or of two suites, of one night.
const oneNight = 12 * time.Hour

// attemptSuffix ends the name of a folder that the action or `make nightly` wrote for one attempt at a job.
var attemptSuffix = regexp.MustCompile(`-attempt-\d+$`)

// shards are the parts of one suite, the oldest first. A shard that was run again is there twice.
type shards []*part

// gather joins shards into suites, the oldest first. Nothing but their plan says for sure that two
// shards belong together, so the likeliest are joined first: those with one folder and one seed.
func gather(parts []*part) (suites []reports.Suite) {
	parts = oldestFirst(parts)
	setSetups(parts)
	var groups []shards
	for _, p := range parts {
		groups = append(groups, shards{p})
	}
	for _, belongs := range []func(earlier, later shards) bool{
		func(a, b shards) bool { return a.lacks(b) && sameFolder(a[0], b[0]) && a[0].Seed == b[0].Seed },
		func(a, b shards) bool { return a.repeatedBy(b, groups) },
		func(a, b shards) bool { return a.lacks(b) && sameFolder(a[0], b[0]) },
		func(a, b shards) bool { return a.lacks(b) && a[0].Seed == b[0].Seed },
		shards.lacks,
		// Without --seed each shard has its own, so only the folder can tell.
		func(a, b shards) bool { return a.near(b) && ownFolder(a[0], b[0]) && a.mixesSeeds() && !b.complete() },
	} {
		var joined []shards
		for _, g := range groups {
			at := slices.IndexFunc(joined, func(earlier shards) bool {
				return g[0].Shards > 1 && samePlan(earlier[0], g[0]) && belongs(earlier, g)
			})
			if at < 0 {
				joined = append(joined, g)
			} else {
				joined[at] = slices.Concat(joined[at], g)
			}
		}
		groups = joined
	}
	for _, g := range groups {
		suites = append(suites, g.merge())
	}
	return suites
}

// mergeAll makes one suite of all parts. Those with one plan are its shards, or attempts at them.
func mergeAll(parts []*part) (all reports.Suite) {
	parts = oldestFirst(parts)
	setSetups(parts)
	var groups []shards
	for _, p := range parts {
		p.job = attemptSuffix.ReplaceAllString(p.dir, "")
		at := slices.IndexFunc(groups, func(g shards) bool { return p.Plan != "" && samePlan(g[0], p) })
		if at < 0 {
			groups = append(groups, shards{p})
		} else {
			groups[at] = append(groups[at], p)
		}
	}
	for i, g := range groups {
		s := g.merge()
		if i == 0 {
			all = s
			continue
		}
		all.Entries = slices.Concat(all.Entries, s.Entries)
		all.Incomplete = join(", ", all.Incomplete, s.Incomplete)
		all.Plan = ""
		all.Seconds = 0
	}
	all.Unread = nil // its entries say so
	return all
}

func oldestFirst(parts []*part) []*part {
	return slices.SortedStableFunc(slices.Values(parts), func(a, b *part) int { return a.Started.Compare(b.Started) })
}

func samePlan(a, b *part) bool   { return a.Plan == b.Plan && a.Shards == b.Shards }
func sameFolder(a, b *part) bool { return filepath.Dir(a.dir) == filepath.Dir(b.dir) }

// ownFolder says whether two shards share a folder other than the root, which holds every night.
func ownFolder(a, b *part) bool { return sameFolder(a, b) && filepath.Dir(a.dir) != "." }

func (g shards) near(later shards) bool { return later[0].Started.Sub(g[0].Started) < oneNight }

// lacks says whether later holds only shards that g is still waiting for.
func (g shards) lacks(later shards) bool {
	return g.near(later) && !slices.ContainsFunc(later, func(p *part) bool { return len(g.attempts(p.Shard)) > 0 })
}

// repeatedBy says whether later holds shards of g that were run again, or late. They have g's seed.
// But so has every night if the seed is always the same, and a night that lacks a shard must not be
// completed with the one before. So something else must show that the seed is this night's alone.
func (g shards) repeatedBy(later shards, all []shards) bool {
	a, b := g[0], later[0]
	if a.Seed != b.Seed {
		return false
	}
	if g.near(later) && (ownFolder(a, b) || sameFolder(a, b) && !later.complete()) {
		return true
	}
	seedsVary, completeNights := false, 0
	for _, other := range all {
		if samePlan(other[0], a) {
			seedsVary = seedsVary || other[0].Seed != a.Seed
			if other[0].Seed == a.Seed && other.complete() {
				completeNights++
			}
		}
	}
	return !later.complete() && completeNights < 2 && (seedsVary || ownFolder(a, b))
}

func (g shards) mixesSeeds() bool {
	return slices.ContainsFunc(g, func(p *part) bool { return p.Seed != g[0].Seed })
}

func (g shards) complete() bool { return len(g.missing()) == 0 }

func (g shards) missing() (numbers []int) {
	for number := 1; number <= max(g[0].Shards, 1); number++ {
		if len(g.attempts(number)) == 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (g shards) attempts(number int) shards {
	return slices.DeleteFunc(slices.Clone(g), func(p *part) bool { return max(p.Shard, 1) != number })
}

func (g shards) byJob() (jobs []shards) {
	for _, p := range g {
		if at := slices.IndexFunc(jobs, func(job shards) bool { return job[0].job == p.job }); at >= 0 {
			jobs[at] = append(jobs[at], p)
		} else {
			jobs = append(jobs, shards{p})
		}
	}
	return jobs
}

// merge puts the shards' runs in the order of the unsharded suite. Shards take its runs round-robin.
func (g shards) merge() reports.Suite {
	first := g[0]
	s := reports.Suite{Started: first.Started, Seed: first.Seed, Plan: first.Plan, Target: first.Target}
	if len(g) == 1 {
		s.Seconds = first.Seconds
	}
	for turn := 0; slices.ContainsFunc(g, func(p *part) bool { return turn < len(p.Entries) }); turn++ {
		for number := 1; number <= max(first.Shards, 1); number++ {
			for _, job := range g.attempts(number).byJob() {
				s.Entries = append(s.Entries, job.runs(turn)...)
			}
		}
	}
	for _, number := range g.missing() {
		name := fmt.Sprintf("shard %d of %d", number, first.Shards)
		s.Incomplete = join(", ", s.Incomplete, name+" is missing")
		s.Entries = append(s.Entries, gap(name, "this shard is missing, so its scenarios are not in the report"))
	}
	if first.damaged {
		s.Incomplete = "a suite's record is damaged"
		s.Unread = []string{first.dir}
	}
	return s
}

// runs returns what the attempts at one shard made of one of its runs. Every verdict counts, so running
// a shard again makes up for a run that was stopped, and never for one that failed.
func (g shards) runs(turn int) (judged []reports.Entry) {
	var last []reports.Entry
	for _, p := range g {
		if turn < len(p.Entries) {
			last = p.Entries[turn : turn+1]
			if last[0].Judged() {
				judged = append(judged, last...)
			}
		}
	}
	if judged == nil {
		return last
	}
	return judged
}
