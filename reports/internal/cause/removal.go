package cause

import (
	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/history"
)

// removalAdvice words the fix for what Kafka or an operator has removed. It returns nil for any other cause.
func (e evidence) removalAdvice() *Explanation {
	x := &Explanation{Cause: e.Cause.Summary}
	during := func(trait history.Trait) *Explanation { return x.through(e.having(trait, 0, e.Timeline.End)...) }
	week := properties(history.RoleTopic, "retention.ms=604800000", "retention.bytes=-1")
	var pause []Fix // A service has no such key.
	if policy := e.consumer("on-failure"); policy == "skip" || policy == "release" {
		pause = append(pause, consumersKeys("on-failure: pause"))
	}
	switch e.Cause.Code {
	case causes.Retention:
		return x.advise("Keep records for longer than a consumer can be down or behind, and alert on lag.", week)
	case causes.ClockJump:
		return during(history.SkewsClock).
			advise("Keep records for far longer than a clock can be wrong, and have clocks slewed, not stepped.", week)
	case causes.LogTrimmed:
		return during(history.TrimsLog).advise("Trim a log only up to the lowest offset that a group has committed.")
	case causes.TopicRecreated:
		return during(history.RecreatesTopic).
			advise("Stop the producers and let every group catch up before a topic is deleted, " +
				"or create the new one under another name.")
	case causes.OffsetsDeleted:
		return during(history.DeletesOffsets).
			advise("Keep offsets.retention.minutes above a group's longest outage. So that their loss does no harm, "+
				"start at the earliest offset, and have the sink drop the ids that it has seen.",
				properties(history.RoleConsumer, "auto.offset.reset=earliest"), consumersKeys("deduplicate: true"))
	case causes.TombstoneExpired:
		return x.advise("Keep tombstones for longer than a broker can be down or a reader behind. "+
			"Wipe a broker that was down for longer before it returns.",
			properties(history.RoleTopic, "delete.retention.ms=86400000"))
	case causes.DeliveryLimit:
		return x.advise("Keep a record and try again while its sink is down, since a released one comes back at once. "+
			"Let the lock outlast the work.", pause...)
	case causes.Rejected:
		return x.advise("Reject only a record that can never be processed, and store it elsewhere first.", pause...)
	case causes.AcceptedUnprocessed:
		return x.advise("Accept a record only after its effect is done. With implicit acknowledgement, "+
			"the next poll accepts all of the last.",
			properties(history.RoleConsumer, "share.acknowledgement.mode=explicit"))
	}
	return nil
}
