package checker

import (
	"cmp"
	"fmt"

	"github.com/ordeal-harness/ordeal/history"
)

// incident gathers those of one kind.
type incident struct{ Incident }

// add counts one, at a time in microseconds. The earliest gives the summary.
func (i *incident) add(time int64, summary string) {
	i.Count++
	if i.Count == 1 || seconds(time) < i.Time {
		i.Time = seconds(time)
		i.Summary = summary
	}
}

func listIncidents(all ...incident) []Incident {
	list := []Incident{}
	for _, i := range all {
		if i.Count > 0 {
			list = append(list, i.Incident)
		}
	}
	return list
}

// findIncidents lists the failures that the run recovered from. The progress check finds stalls.
func findIncidents(a *analysis, faults []Fault) []Incident {
	unrepaired := incident{Incident{Kind: "repair-failed"}}
	forced := incident{Incident{Kind: "forced-recovery"}}
	for _, fault := range faults {
		for _, firing := range fault.Firings {
			end := int64(firing.End * 1e6)
			if firing.RepairFailed != "" {
				unrepaired.add(end, fmt.Sprintf("the repair of %s failed: %s", firing.Kind, firing.RepairFailed))
			}
			if firing.Forced != "" {
				forced.add(end, fmt.Sprintf("the cluster did not recover from %s by itself: %s",
					firing.Kind, firing.Forced))
			}
		}
	}
	return listIncidents(a.findDeaths(), a.findLostCommits(), unrepaired, forced)
}

// findDeaths counts the crashes that give a reason, and those that came while no fault that crashes
// clients was on. An importer's crashes only mark where a consumer's position is not known.
func (a *analysis) findDeaths() incident {
	deaths := incident{Incident{Kind: "client-died"}}
	intended := map[uint64]bool{}
	for _, e := range a.Others {
		switch e.Type {
		case history.FaultStart:
			if a.Starts(&e.Event, history.CrashesClients) {
				intended[e.Op] = true
			}
		case history.FaultEnd:
			delete(intended, e.Op)
		case history.Crash:
			if !a.Imported() && (e.Text != 0 || len(intended) == 0) {
				deaths.add(e.Time.Microseconds(), fmt.Sprintf("%s died unexpectedly: %s",
					a.Text(e.Client), cmp.Or(a.Text(e.Text), "no fault was aimed at it")))
			}
		}
	}
	return deaths
}
