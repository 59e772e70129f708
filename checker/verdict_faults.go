package checker

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
)

// repairReasons names each fault of which a repair failed.
func repairReasons(faults []Fault) (reasons []string) {
	for _, fault := range faults {
		if at := slices.IndexFunc(fault.Firings, func(f Firing) bool { return f.RepairFailed != "" }); at >= 0 {
			firing := fault.Firings[at]
			reasons = append(reasons,
				fmt.Sprintf("the repair of the fault %s failed: %s", firing.Kind, firing.RepairFailed))
		}
	}
	return reasons
}

// faultReasons says which faults did not test the workload. Every planned fault must; of those
// that no plan lists, one is enough.
func (a *analysis) faultReasons(faults []Fault) (reasons []string) {
	const unmet = "no record of the workload met %s: none was in flight or waiting to be processed; " +
		"fire it while the load runs, or raise the rate"
	add := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	planned := faults[:len(a.Header.Faults)]
	for _, fault := range planned {
		kind := a.Header.FaultKinds[fault.Kind]
		switch {
		case fault.LeftOut != "":
		case fault.Fired == 0:
			add("the fault %s never fired", fault.Kind)
		case !fault.Landed && fault.Firings[fault.Fired-1].RepairFailed != "": // the failed repair is the better reason
		case kind.Has(history.Mixes):
			reasons = append(reasons, mixReasons(fault)...)
		case !fault.Landed:
			add("the fault %s did not land: %s", fault.Kind, fault.Firings[fault.Fired-1].Proof)
		case fault.Exposed == 0:
			add(unmet, "the fault "+fault.Kind)
		case kind.Has(history.AddsPartitions) && !a.usedAddedPartitions():
			add("no record went to a partition that %s made; add them earlier, or use more keys", fault.Kind)
		}
	}
	tried := slices.ContainsFunc(faults, func(f Fault) bool { return f.LeftOut == "" })
	switch {
	case len(planned) > 0 && !tried:
		add("every planned fault was left out (%s: %s); run it on a cluster that can make them",
			planned[0].Kind, planned[0].LeftOut)
	case len(reasons) == 0 && tried && !slices.ContainsFunc(faults, func(f Fault) bool { return f.Exposed > 0 }):
		if slices.ContainsFunc(faults, func(f Fault) bool { return f.Landed }) {
			add(unmet, "any fault")
		} else {
			add("none of the history's faults landed")
		}
	}
	return reasons
}

// mixReasons rejects a mix of which most firings, or most kinds, met no record.
func mixReasons(mix Fault) []string {
	met := map[string]bool{}
	missed := 0
	for _, firing := range mix.Firings {
		hit := firing.Landed && firing.Exposed > 0
		met[firing.Kind] = met[firing.Kind] || hit
		if !hit {
			missed++
		}
	}
	never := slices.DeleteFunc(slices.Sorted(maps.Keys(met)), func(kind string) bool { return met[kind] })
	if 2*missed <= mix.Fired && 2*len(never) <= len(met) {
		return nil
	}
	reason := fmt.Sprintf("most of the mix never landed on a record: %d of %d firings missed", missed, mix.Fired)
	if len(never) > 0 {
		reason += ", and all of " + strings.Join(never, ", ")
	}
	return []string{reason + "; run it for longer, or list the kinds that apply"}
}

// usedAddedPartitions says whether the workload wrote beyond the partitions that its topic began
// with. If the header does not say how many those were, it cannot be denied.
func (a *analysis) usedAddedPartitions() bool {
	first, err := strconv.Atoi(a.Header.Setting(history.RoleTopic, "partitions"))
	for index, p := range a.Partitions {
		ofWorkload := func(row int32) bool { return a.Workload(a.Entries.Record(int(row))) }
		if int(p.ID) >= first && slices.ContainsFunc(a.Log.Of(index), ofWorkload) {
			return true
		}
	}
	return err != nil
}
