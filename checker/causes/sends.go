package causes

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// sameBatch says whether two Produce requests are attempts at one batch.
func sameBatch(a, b *facts.Event) bool {
	return a != b && a.Client == b.Client && a.Partition == b.Partition && a.Sum == b.Sum && a.Sum != 0
}

func (w *Wire) idempotent(send *facts.Event) bool {
	return w.Text(send.Key) == history.ProduceIdempotent
}

// givenUp returns the first of some sends that is not known to have been written and was not tried again, or nil.
func (w *Wire) givenUp(sends []*facts.Event) *facts.Event {
	for _, send := range sends {
		if send.Outcome == history.OK || send.Offset >= 0 {
			continue
		}
		retried := slices.ContainsFunc(w.produces[w.Text(send.Topic)], func(e *facts.Event) bool {
			return sameBatch(send, e) && (e.Began > send.Began || e.Offset >= 0)
		})
		if !retried {
			return send
		}
	}
	return nil
}

// failure completes "the send had ...".
func (w *Wire) failure(send *facts.Event) string {
	if send.Outcome == history.Fail {
		return "been refused with " + w.Text(send.Text)
	}
	return "got no answer"
}

// unconfirmed explains a loss among some sends by their acks. With acks=1, the evidence is that a later request was
// given the same offsets.
func (w *Wire) unconfirmed(sends []*facts.Event) *Cause {
	for _, send := range sends {
		if send.Seq == 0 {
			return w.because(AcksNotAll, send.Client, "sends with acks=0, so it went on once a batch was on a socket, "+
				"and no broker ever confirmed it.")
		}
		if send.Seq != 1 || send.Outcome != history.OK {
			continue
		}
		written := w.written[place{w.Text(send.Topic), send.Partition}]
		overwritten := slices.ContainsFunc(written, func(e *facts.Event) bool {
			return e.Began > send.Time && e.Offset < send.Offset+send.Value
		})
		if overwritten {
			return w.because(AcksNotAll, send.Client, "sends with acks=1: the leader acknowledged offset %d of "+
				"partition %d before its followers had it, and the next leader gave that offset to another record.",
				send.Offset, send.Partition)
		}
	}
	return nil
}

// firstAttempt returns the attempt that a send without idempotence repeats, or nil.
func (w *Wire) firstAttempt(send *facts.Event) *facts.Event {
	if send == nil || w.idempotent(send) {
		return nil
	}
	for _, e := range w.produces[w.Text(send.Topic)] {
		if sameBatch(e, send) && e.Outcome != history.OK && e.Began < send.Began {
			return e
		}
	}
	return nil
}

// writtenTwice explains the second copy of an output by a retry of the request that wrote the first.
func (w *Wire) writtenTwice(first, again position) *Cause {
	retry := w.carrier(again)
	attempt := w.firstAttempt(retry)
	if original := w.carrier(first); attempt == nil || original != nil && !sameBatch(original, retry) {
		return nil
	}
	return w.because(NoIdempotence, retry.Client, "got no acknowledgement for a batch that the broker had written, "+
		"and sent it again; without idempotence the broker wrote the copy too, at offset %d of partition %d.",
		retry.Offset, retry.Partition)
}

// overtaken explains two outputs in the wrong order by a retry of the one that was sent first.
func (w *Wire) overtaken(late, early position) *Cause {
	attempt := w.firstAttempt(w.carrier(late))
	ahead := w.carrier(early)
	if attempt == nil || ahead == nil || ahead.Began < attempt.Began {
		return nil
	}
	return w.because(NoIdempotence, attempt.Client, "had several requests in flight without idempotence: "+
		"a batch had %s, and its retry was written behind a later one.", w.failure(attempt))
}
