package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
)

// These bound the tables of faults and of firings, so that a long run's page stays small.
const (
	faultsShown  = 20
	firingsShown = 200
	// firingsOpen is the most firings that are listed without a click.
	firingsOpen = 12
)

type faultView struct {
	Name, Outcome string
	Badge         badge
	// Kinds counts the landings of each kind in a mix.
	Kinds string
}

// faultsView is what became of the planned faults.
type faultsView struct {
	// Faults has those that tested nothing first, if there are too many. MoreFaults sums up the rest.
	Faults     []faultView
	MoreFaults string
	// Fired counts all firings, and MoreFirings those that are not in Firings.
	Fired, MoreFirings string
	Firings            []firingView
	Open               bool
}

type firingView struct {
	Name, When, Proof, Exposed, Recovery string
	Landed                               bool
}

func viewFault(f checker.Fault) faultView {
	v := faultView{Name: escape(joined(" on ", f.Kind, f.Target)), Badge: inconclusive.badge(), Kinds: mixedKinds(f)}
	switch {
	case f.LeftOut != "":
		v.Outcome = "left out: " + escape(f.LeftOut)
		v.Badge = skipped.badge()
	case slices.ContainsFunc(f.Firings, func(g checker.Firing) bool { return g.RepairFailed != "" }):
		v.Outcome = "could not be repaired"
	case f.Landed:
		v.Outcome = "landed"
		if f.Fired > 1 {
			v.Outcome += " " + number(f.Landings) + " of " + number(f.Fired) + " times"
		}
		v.Outcome += " and met " + counted(f.Exposed, "record")
		if f.Exposed > 0 {
			v.Badge = passed.badge()
		}
	case f.Fired == 0:
		v.Outcome = "never fired"
	case len(f.Firings) > 0 && f.Firings[len(f.Firings)-1].Proof == "":
		v.Outcome = "has no proof of landing" // as when the run ended before the repair
	default:
		v.Outcome = "did not land in " + counted(f.Fired, "firing")
	}
	return v
}

func mixedKinds(f checker.Fault) string {
	const most = 20
	var kinds []string
	fired, landed := map[string]int{}, map[string]int{}
	for _, g := range f.Firings {
		if fired[g.Kind]++; fired[g.Kind] == 1 && g.Kind != f.Kind {
			kinds = append(kinds, g.Kind)
		}
		if g.Landed {
			landed[g.Kind]++
		}
	}
	slices.Sort(kinds)
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf("%s %s of %s", escape(kind), number(landed[kind]), number(fired[kind]))
	}
	return listed(kinds, most)
}

func viewFaults(faults []checker.Fault, first focus) (v faultsView) {
	var firings []checker.Firing
	for _, f := range faults {
		firings = append(firings, f.Firings...)
	}
	if len(faults) > faultsShown {
		faults = slices.Clone(faults)
		slices.SortStableFunc(faults, func(a, b checker.Fault) int { return cmp.Compare(a.Exposed, b.Exposed) })
		rest := faults[faultsShown:]
		v.MoreFaults = fmt.Sprintf("These met the fewest records. result.json lists %s, which met %s or more.",
			counted(len(rest), "more fault"), counted(rest[0].Exposed, "record"))
		faults = faults[:faultsShown]
	}
	for _, f := range faults {
		v.Faults = append(v.Faults, viewFault(f))
	}
	v.Fired = counted(len(firings), "firing")
	v.Open = len(firings) <= firingsOpen
	if len(firings) > firingsShown {
		// Those of the story come first, and then those that went wrong.
		slices.SortStableFunc(firings, func(a, b checker.Firing) int {
			return cmp.Compare(firingRank(a, first), firingRank(b, first))
		})
		v.MoreFirings = number(len(firings) - firingsShown)
		firings = firings[:firingsShown]
	}
	slices.SortStableFunc(firings, func(a, b checker.Firing) int { return cmp.Compare(a.Start, b.Start) })
	for _, g := range firings {
		v.Firings = append(v.Firings, viewFiring(g))
	}
	return v
}

func firingRank(g checker.Firing, first focus) int {
	switch {
	case first.hasFiring(g):
		return 0
	case !g.Landed || g.RepairFailed != "" || g.Forced != "":
		return 1
	}
	return 2
}

func viewFiring(g checker.Firing) firingView {
	v := firingView{
		Name:   escape(joined(" ", g.Kind, g.Target)),
		When:   fmt.Sprintf("%.2f–%.2f s", g.Start, g.End),
		Proof:  escape(g.Proof),
		Landed: g.Landed,
	}
	if g.Landed {
		v.Exposed = counted(g.Exposed, "record")
		v.Recovery = "not seen"
	}
	if g.Recovery != nil && (g.Landed || g.Forced != "") {
		v.Recovery = fmt.Sprintf("%.2f s after the repair", *g.Recovery)
	}
	if g.Forced != "" {
		v.Recovery += ", forced: " + escape(g.Forced)
	}
	if g.RepairFailed != "" {
		v.Recovery = "the repair failed: " + escape(g.RepairFailed)
	}
	return v
}
