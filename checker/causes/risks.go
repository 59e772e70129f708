package causes

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/history"
)

// Risks returns what the service's own producer settings leave open, whatever the claim. Only its writes to a topic
// that is judged count: a framework's own topics have settings of their own.
func (w *Wire) Risks() (risks []risk.Risk) {
	if len(w.produces) == 0 {
		return nil
	}
	if w.Sent > 0 {
		log := w.Text(history.Name(w.Sends.Topic.At(0)))
		risks = append(w.lossRisk(log, anomaly.LostWrite), w.repeatRisk(log, anomaly.DuplicateWrite)...)
	}
	for _, g := range w.Groups {
		if g.Effect == nil {
			continue
		}
		if g.Effect.State != "" { // a second copy of a key's value changes nothing
			risks = append(risks, w.lossRisk(g.Output, anomaly.WrongState)...)
			continue
		}
		risks = append(risks, w.lossRisk(g.Output, anomaly.LostDelivery)...)
		risks = append(risks, w.repeatRisk(g.Output, anomaly.Redelivery)...)
		if w.pipelinesAKey(g) {
			risks = append(risks, risk.Risk{
				Anomaly: anomaly.KeyReorder.String(), Settings: []string{"enable.idempotence=false"},
				Fault: "inject-error",
				Why:   "the application had two batches of one key in flight, so a retried one could land second",
			})
		}
	}
	return risks
}

func (w *Wire) lossRisk(topic string, loss anomaly.Kind) []risk.Risk {
	sends := w.produces[topic]
	i := slices.IndexFunc(sends, func(e *facts.Event) bool { return e.Seq >= 0 })
	if i < 0 {
		return nil
	}
	return []risk.Risk{{
		Anomaly: loss.String(), Settings: []string{fmt.Sprint("acks=", sends[i].Seq)}, Fault: "kill",
		Why: "the application's writes are acknowledged before any follower has them",
	}}
}

func (w *Wire) repeatRisk(topic string, repeat anomaly.Kind) []risk.Risk {
	if !slices.ContainsFunc(w.produces[topic], func(e *facts.Event) bool { return e.Seq != 0 && !w.idempotent(e) }) {
		return nil
	}
	return []risk.Risk{{
		Anomaly: repeat.String(), Settings: []string{"enable.idempotence=false"}, Fault: "drop-ack",
		Why: "a batch of the application's whose answer was lost is written again",
	}}
}

// pipelinesAKey says whether a request without idempotence was sent while another with the same key awaited its answer.
func (w *Wire) pipelinesAKey(g *facts.Group) bool {
	last := map[int64]*facts.Event{}
	for _, row := range g.Firsts {
		record := w.Processes.Record(int(row))
		if !w.Processes.InLog(int(row)) || !w.Workload(record) {
			continue
		}
		send := w.carrier(w.positionOf(&w.Processes, int(row)))
		if send == nil || w.idempotent(send) {
			continue
		}
		key := w.Sends.Key.At(record)
		before := last[key]
		if before != nil && before != send && before.Client == send.Client && send.Began < before.Time {
			return true
		}
		last[key] = send
	}
	return false
}
