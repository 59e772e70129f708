package checker

import (
	"fmt"
	"strconv"

	"github.com/ordeal-harness/ordeal/history"
)

// idleEntryReasons names each entry of the producers that had no record acknowledged. The others' records say nothing
// of its settings, nor of how they go together.
func (a *analysis) idleEntryReasons(hint string) (reasons []string) {
	entries := a.Header.ProducerEntries()
	if len(entries) == 0 {
		return nil
	}
	seen := make([]bool, a.Names)
	wrote := map[string]bool{}
	for record := range a.Sent {
		if client := a.Sends.Client.At(record); !seen[client] && a.Workload(record) && a.WasAcked(record) {
			seen[client] = true
			wrote[a.Header.ProducerEntry(a.text(client))] = true
		}
	}
	for i, scope := range entries {
		if !wrote[scope] {
			reasons = append(reasons,
				fmt.Sprintf("no record of entry %d of the producers was acknowledged%s", i+1, hint))
		}
	}
	return reasons
}

// ofEachProducer returns a function that asks the header about a producer only once.
func ofEachProducer[T any](a *analysis, ask func(h history.Header, client string) T) func(client int64) T {
	known := map[int64]T{}
	return func(client int64) T {
		answer, found := known[client]
		if !found {
			answer = ask(a.Header, a.text(client))
			known[client] = answer
		}
		return answer
	}
}

// sendsCalledFor returns how many sends the producers' rates call for during the load, or 0 if that is not known.
func (a *analysis) sendsCalledFor() int64 {
	var rate float64
	for _, scope := range a.Header.ScopesOf(history.RoleProducer) {
		own, _ := strconv.ParseFloat(a.Header.Settings[scope]["rate"], 64)
		rate += own
	}
	return int64(rate * seconds(max(a.phaseTime(history.PhaseHeal, 0)-a.phaseTime(history.PhaseLoad, a.End), 0)))
}

// sendInterval returns the microseconds between a producer's sends, or 0 if it has no rate.
func sendInterval(h history.Header, client string) float64 {
	rate, _ := strconv.ParseFloat(h.ProducerSetting(client, "rate"), 64)
	producers, _ := strconv.ParseFloat(h.ProducerSetting(client, "count"), 64)
	if rate <= 0 {
		return 0
	}
	return 1e6 * max(producers, 1) / rate
}
