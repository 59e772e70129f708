package reports

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
)

var stallCauses = map[causes.Code]string{
	causes.NoLeader: " (no leader)", causes.LeaderDown: " (a leader was down)",
	causes.TooFewInSync: " (too few in sync)", causes.Rebalance: " (a rebalance)",
}

func stall(seconds float64, cause causes.Code) string { return elapsed(seconds) + stallCauses[cause] }

// viewRacks gives each rack's nodes, and how many partitions its followers served. Of the user's own cluster, only
// the racks that served are known.
func viewRacks(r *checker.Result) (lines []string) {
	served := map[string]int{}
	for _, read := range r.FollowerReads {
		served[read.Rack]++
	}
	followers := func(rack string) string {
		n := served[rack]
		delete(served, rack)
		return when(n > 0, "followers served "+counted(n, "partition"))
	}
	for _, rack := range r.Racks {
		nodes := joined("; ", nodeList("broker", rack.Brokers), nodeList("controller", rack.Controllers))
		lines = append(lines, escape(rack.Name)+": "+joined("; ", nodes, followers(rack.Name)))
	}
	for _, read := range r.FollowerReads {
		if text := followers(read.Rack); text != "" {
			lines = append(lines, joined(": ", escape(read.Rack), text))
		}
	}
	return lines
}

func nodeList(role string, ids []int32) string {
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", ", ")
	return when(len(ids) > 0, role+when(len(ids) > 1, "s")+" "+list)
}
