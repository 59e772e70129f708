package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

// settingsOf returns what a run was set up with, by scope and name.
func settingsOf(r *checker.Result) map[[2]string]string {
	claim, _ := json.Marshal(r.Claim) // it holds only words and numbers
	var faults []string
	for _, f := range r.Faults {
		faults = append(faults, strings.TrimSpace(f.Kind+" "+f.Target))
	}
	settings := map[[2]string]string{
		{"cluster", "kind"}: r.Cluster.Kind, {"cluster", "kafka"}: r.Cluster.Kafka,
		{"scenario", "claim"}: string(claim), {"scenario", "faults"}: strings.Join(faults, ", "),
	}
	for _, rack := range r.Racks {
		settings[[2]string{"cluster", "rack " + rack.Name}] = fmt.Sprint(slices.Concat(rack.Brokers, rack.Controllers))
	}
	for _, f := range r.Faults {
		for name, value := range f.Config {
			settings[[2]string{f.Kind, name}] = value
		}
	}
	for scope, values := range r.Settings {
		for name, value := range values {
			settings[[2]string{scope, name}] = value
		}
	}
	return settings
}

// steadySettings returns those of a side's first run with a result, and marks those that vary between its runs.
func steadySettings(results []*checker.Result, varies map[[2]string]bool) (first map[[2]string]string) {
	for _, r := range results {
		if r == nil {
			continue
		}
		settings := settingsOf(r)
		if first == nil {
			first = settings
		}
		for key, value := range settings {
			varies[key] = varies[key] || value != first[key]
		}
	}
	return first
}

func differingSettings(a, b []*checker.Result) (differing []reports.ComparedSetting) {
	varies := map[[2]string]bool{}
	inA, inB := steadySettings(a, varies), steadySettings(b, varies)
	if inA == nil || inB == nil {
		return nil
	}
	for _, key := range slices.SortedFunc(maps.Keys(varies), func(x, y [2]string) int {
		return slices.Compare(x[:], y[:])
	}) {
		if !varies[key] && inA[key] != inB[key] {
			differing = append(differing,
				reports.ComparedSetting{Scope: key[0], Name: key[1], A: inA[key], B: inB[key]})
		}
	}
	return differing
}
