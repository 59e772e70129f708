package checker

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/history"
)

// Risk is a forbidden anomaly that the settings allow, although the history does not show it.
type Risk = risk.Risk

// Risks returns the anomalies that a header's claim forbids and its settings leave open. The claim
// must be valid, and the header must describe its faults and scopes as a Reader's does.
func Risks(h history.Header) []Risk {
	h.Claim = normalize(h.Claim)
	return newPolicy(h.Claim, h.Groups).forbidden(risk.Find(h))
}

// forbidden returns one risk for each anomaly that the claim forbids, in the order of the kinds. It
// has the fault and the reason of the first cause, and the settings of all.
func (p policy) forbidden(open []Risk) []Risk {
	risks := []Risk{}
	for kind := range anomaly.Count {
		first := slices.IndexFunc(open, func(r Risk) bool { return r.Anomaly == kind.String() })
		if first < 0 || !p.forbids(kind, false) {
			continue
		}
		merged := open[first]
		merged.Settings = []string{}
		for _, r := range open {
			for _, setting := range r.Settings {
				if r.Anomaly == merged.Anomaly && !slices.Contains(merged.Settings, setting) {
					merged.Settings = append(merged.Settings, setting)
				}
			}
		}
		risks = append(risks, merged)
	}
	return risks
}

// risks returns what the settings, the wire, or a key that was seen split, leave open and the history does not show.
func (a *analysis) risks(result *Result, checked []*check, onTheWire []Risk) []Risk {
	h := a.inferredHeader()
	open := append(risk.Find(h), onTheWire...)
	explained := slices.ContainsFunc(open, func(r Risk) bool { return r.Anomaly == anomaly.KeySplit.String() })
	for _, c := range checked {
		if c.split != "" && !explained {
			open = append(open, risk.Split(h, c.split)...)
		}
	}
	return slices.DeleteFunc(a.policy.forbidden(open), func(r Risk) bool {
		return slices.ContainsFunc(result.Anomalies, func(found Anomaly) bool {
			return found.Kind == r.Anomaly && !found.Allowed
		})
	})
}

// inferredHeader returns the header with the claim that is being judged, and the inferred settings.
func (a *analysis) inferredHeader() history.Header {
	h := a.Header
	h.Claim = a.policy.Claim
	h.Settings = a.inferredSettings()
	return h
}

// inferredSettings returns the header's settings, and those that it leaves out and the events imply.
func (a *analysis) inferredSettings() map[string]map[string]string {
	settings := map[string]map[string]string{}
	maps.Copy(settings, a.Header.Settings)
	assume := func(recordRef history.Role, name, value string) {
		scope := string(recordRef)
		merged := map[string]string{name: value}
		maps.Copy(merged, settings[scope])
		settings[scope] = merged
	}
	acked := false
	placed := false
	used := map[int]bool{}
	for record := 0; record < a.Sent && (!placed || len(used) < 2); record++ {
		if a.Workload(record) && a.Outcome(record) == history.OK {
			acked = true
			placed = placed || a.HasOffset(record)
			if entry := a.Log.First(record); entry >= 0 {
				used[a.Entries.Partition.Int(entry)] = true
			}
		}
	}
	// Jepsen may just not know an offset, and the answer of a service that is driven from outside has none.
	knowsOffsets := a.Header.Origin != history.OriginJepsen && len(a.Header.ScopesOf(history.RoleApplication)) == 0
	if acked && !placed && knowsOffsets {
		assume(history.RoleProducer, "acks", "0")
	}
	if len(used) > 1 && !a.Imported() {
		assume(history.RoleTopic, "partitions", strconv.Itoa(len(a.Partitions)))
	}
	return settings
}

// riskReason says why risks keep a history from passing, and what to do.
func (a *analysis) riskReason(risks []Risk) string {
	var kinds []string
	for _, r := range risks {
		kinds = append(kinds, r.Anomaly)
	}
	list := strings.Join(kinds, ", ")
	needsReplication := kinds[0] == anomaly.LostWrite.String() && risk.Acks(a.inferredHeader()) != "0"
	reason := fmt.Sprintf("these settings leave %s open, whether or not a run hits it; "+
		"change them, or accept the risk with allow: [%[1]s]", list)
	if cluster := a.Header.Cluster; cluster.Driven && !cluster.Replicates && needsReplication {
		reason += "; only real Kafka has the replication that can show a lost write, so use --cluster docker"
	}
	return reason
}
