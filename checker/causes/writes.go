package causes

import (
	"cmp"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// explainWrite explains an anomaly of the log, which a service that is driven from outside has written.
func (w *Wire) explainWrite(kind string, records []int) *Cause {
	switch copies := w.logged(records[0]); {
	case kind == anomaly.LostWrite.String():
		return w.lostWrite(records[0])
	case kind == anomaly.DuplicateWrite.String() && len(copies) > 1:
		return w.writtenTwice(copies[0], copies[1])
	case kind == anomaly.WriteReorder.String() && len(records) == 2 && len(copies) > 0:
		if ahead := w.logged(records[1]); len(ahead) > 0 {
			return cmp.Or(w.overtaken(copies[0], ahead[0]), w.overtakenAfterAnswer(records[0], records[1], copies[0]))
		}
	}
	return nil
}

// overtakenAfterAnswer explains a late record that was still on its way to the log when the next of its key was sent.
func (w *Wire) overtakenAfterAnswer(late, next int, lateAt position) *Cause {
	answered, ok := w.answeredAt(late)
	send := w.carrier(lateAt)
	if !ok || send == nil || send.Time <= answered {
		return nil
	}
	return w.because(AnswerBeforeAck, send.Client, "answered for record %d before Kafka had acknowledged it, "+
		"so record %d was sent and reached the log first.", w.ID(late), w.ID(next))
}

// logged returns where a record stands in the log.
func (w *Wire) logged(record int) (copies []position) {
	for row := range w.Entries.Len() {
		if w.Entries.Record(row) == record {
			copies = append(copies, w.positionOf(&w.Entries, row))
		}
	}
	return copies
}

// answeredAt returns when a record was acknowledged to Ordeal, if it was.
func (w *Wire) answeredAt(record int) (at time.Duration, answered bool) {
	if w.Outcome(record) != history.OK {
		return 0, false
	}
	return duration(w.Ends.Time.At(w.EndOf(record))), true
}

// lostWrite explains a record that the service answered for, and that is not in the log.
func (w *Wire) lostWrite(record int) *Cause {
	answered, _ := w.answeredAt(record)
	all := w.produces[w.Text(history.Name(w.Sends.Topic.At(record)))]
	early, lead := w.earlyAnswers()
	sends := between(all, w.sentAt(record), answered+lead)
	if cause := w.unconfirmed(sends); cause != nil || len(all) == 0 {
		return cause
	}
	const summary = "answered for record %d before Kafka had acknowledged it, as the service did for %d others; %s."
	ended := slices.IndexFunc(w.steps, func(e *facts.Event) bool {
		return e.Type != history.WireMember && w.sentAt(record) <= e.Time && e.Time <= answered+lead+promptly
	})
	failed := w.givenUp(sends)
	switch {
	case early > 0 && ended >= 0:
		then := "then it was stopped"
		if w.steps[ended].Type == history.Crash {
			then = "then it crashed"
		}
		return w.because(AnswerBeforeAck, w.steps[ended].Client, summary, w.ID(record), early, then)
	case early > 0 && failed != nil:
		then := "its send had " + w.failure(failed)
		return w.because(AnswerBeforeAck, failed.Client, summary, w.ID(record), early, then)
	case failed != nil && failed.Time <= answered:
		return w.because(AnswerBeforeAck, failed.Client, "answered for record %d with a success after its send had %s.",
			w.ID(record), w.failure(failed))
	}
	return nil
}

// earlyAnswers counts the records that the service answered for before it can have had their acknowledgement, and
// returns the longest that it was early.
func (w *Wire) earlyAnswers() (count int, lead time.Duration) {
	for record := range w.Sent {
		answered, ok := w.answeredAt(record)
		entry := w.Log.First(record)
		if !ok || entry < 0 {
			continue
		}
		if send := w.carrier(w.positionOf(&w.Entries, entry)); send != nil && answered < send.Time {
			count++
			lead = max(lead, send.Time-answered)
		}
	}
	return count, lead
}
