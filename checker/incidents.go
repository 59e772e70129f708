package checker

import "fmt"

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

// findIncidents lists the failures that the run recovered from.
// The checks find stalls, deaths and failed sends.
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
	return listIncidents(append(a.findDeletions(), a.findLostCommits(), unrepaired, forced)...)
}
