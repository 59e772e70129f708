package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
	"github.com/ordeal-harness/ordeal/history/internal/input"
	"github.com/ordeal-harness/ordeal/history/internal/kafkaop"
)

// jepsenNemesis follows the nemesis, whose invocations and completions are both :info.
type jepsenNemesis struct {
	// pending is the :f that was invoked and has not completed, and firing its Op if it is a fault.
	pending string
	firing  uint64
	// active holds the firings that are not repaired, by :f.
	active map[string][]uint64
}

// repairs returns the faults that an :f ends, or nil if it is a fault. Jepsen's :start both
// restarts what was killed and, in older tests, starts a fault.
func (n *jepsenNemesis) repairs(f, value string) []string {
	_, killed := n.active["kill"]
	switch {
	case f == "start" && (killed || value == ":all"):
		return []string{"kill"}
	case f == "restart" && killed:
		return []string{"kill"}
	case f == "heal" || f == "recover":
		return append([]string{}, slices.Sorted(maps.Keys(n.active))...)
	case strings.HasPrefix(f, "check-"): // it only reads
		return []string{}
	case f == "resume":
		return []string{"pause"}
	case f == "reset-clock":
		return []string{"bump-clock", "strobe-clock"}
	case strings.HasPrefix(f, "stop"):
		return []string{"start" + strings.TrimPrefix(f, "stop")}
	}
	return nil
}

// landing is Fail for a fault that completed with an error, or that hit an empty set of nodes.
func landing(op *kafkaop.Op) Outcome {
	nodes := op.Value
	if nodes.First().Is(":isolated") {
		nodes = nodes.Second()
	}
	if op.Error.Kind() != edn.Missing && !op.Error.Is("nil") || nodes.Kind() == edn.Map && nodes.Len() == 0 {
		return Fail
	}
	return OK
}

func (j *jepsen) fault(op *kafkaop.Op) {
	n := &j.nemesis
	f := strings.TrimPrefix(input.Clip(op.F.Text), ":")
	value := input.ClipTo(op.Value.Text(), 200)
	if n.active == nil {
		n.active = map[string][]uint64{}
	}
	if n.pending == f {
		n.pending = ""
		if n.firing != 0 {
			j.emit(&Event{Type: FaultProof, Op: n.firing, Outcome: landing(op), Text: j.out.name(value)})
		}
		return
	}
	n.pending = f
	n.firing = 0
	repaired := n.repairs(f, value)
	for _, fault := range repaired {
		for _, firing := range n.active[fault] {
			j.emit(&Event{Type: FaultEnd, Op: firing, Outcome: OK})
		}
		n.active[fault] = nil
	}
	if repaired == nil {
		j.ops++
		n.firing = j.ops
		n.active[f] = append(n.active[f], j.ops)
		j.emit(&Event{Type: FaultStart, Op: n.firing, Value: -1, Key: j.out.name(f), Text: j.out.name(value)})
	}
}
