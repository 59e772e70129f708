package cause

import (
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// ownerChange says how the owner of a record's partition lost it within a span, or returns "".
func (e evidence) ownerChange(r checker.Record, from, to float64) string {
	changes := e.changes(r, e.Group)
	next := slices.IndexFunc(changes, func(c checker.Change) bool { return from < c.Time && c.Time <= to })
	switch {
	case next < 0:
		return ""
	case changes[next].Crashed:
		return "crashed"
	}
	return "lost the partition"
}

func (e evidence) lostDelivery(r checker.Record) *Explanation {
	change := e.ownerChange(r, at(r.Polled), math.Inf(1))
	failures := e.having(history.FailsProcessing, at(r.Sent), at(r.Polled)+1)
	commitAfter := consumersKeys("commit: after-processing")
	resets := e.injecting("OFFSET_OUT_OF_RANGE", math.Inf(1))
	switch {
	case r.Polled == nil && e.consumer("auto.offset.reset") == "latest" && len(resets) > 0:
		return because("A fault told a consumer that its offset was out of range, "+
			"and auto.offset.reset=latest made it go on after records that were waiting.").through(resets...).
			advise("Reset to the earliest offset.", properties(history.RoleConsumer, "auto.offset.reset=earliest"))
	case r.Polled == nil && e.consumer("auto.offset.reset") == "latest":
		return because("A consumer took the partition with no stored offset, "+
			"and auto.offset.reset=latest made it start after records that were waiting.").
			advise("Start at the earliest offset.", properties(history.RoleConsumer, "auto.offset.reset=earliest"))
	case r.Polled == nil:
	case e.consumer("on-failure") == "skip" && len(failures) > 0:
		return because("The consumer is set to skip a record that fails, and records failed.").through(failures...).
			advise("Pause the partition, and try again or take a correction.", consumersKeys("on-failure: replay"))
	case change != "" && e.consumer("commit") == "auto":
		return because("Auto-commit stored the offsets of records that were polled and still waited to be processed; "+
			"then %s %s, and the next owner started after them.", r.Consumer, change).
			advise("Turn auto-commit off, and commit only what has been processed.",
				properties(history.RoleConsumer, "enable.auto.commit=false"), commitAfter)
	case change != "" && e.consumer("commit") == "before-processing":
		return because("%s committed records before it processed them, and then %s.", r.Consumer, change).
			advise("Commit after processing.", commitAfter)
	}
	return nil
}

func (x *Explanation) adviseTransaction() *Explanation {
	return x.advise("Commit the offsets in one transaction with the outputs.", consumersKeys("commit: transactional"))
}

func (x *Explanation) adviseDeduplication() *Explanation {
	return x.advise("Have the sink drop the ids that it has seen.", consumersKeys("deduplicate: true"))
}

func (e evidence) redelivery(first, again checker.Record) *Explanation {
	change := e.ownerChange(first, at(first.Polled), at(again.Processed))
	rewound := change == "" && first.Consumer == again.Consumer && e.consumer("rewind.records") != ""
	switch {
	case first.ID != again.ID:
		return e.secondOutput(first, again)
	case first.Offset != again.Offset:
		return e.duplicateWrite(first)
	case rewound && e.consumer("output") != "":
		return because("%s sought back on purpose, and wrote its outputs again.", first.Consumer).
			advise("Do not rewind a group that writes outputs.")
	case rewound:
		return because("The consumer sought back on purpose, and its sink applied the records again.").
			adviseDeduplication()
	case change == "" && e.consumer("unfenced") == "":
		return nil
	}
	return e.redeliveryToNextOwner(first, again, change)
}

func (e evidence) secondOutput(first, again checker.Record) *Explanation {
	if first.Source != again.Source || first.Producer == again.Producer || e.consumer("commit") == "transactional" {
		return nil
	}
	return because("%s wrote its output and did not commit its input, so %s wrote the output again.",
		first.Producer, again.Producer).
		adviseTransaction()
}

func (e evidence) redeliveryToNextOwner(first, again checker.Record, change string) *Explanation {
	commit := e.consumer("commit")
	lostCommit := slices.ContainsFunc(e.Incidents, func(i checker.Incident) bool { return i.Kind == "lost-commit" })
	switch {
	case commit == "in-sink" && e.consumer("unfenced") != "":
		return because("The sink does not check offsets, "+
			"so it took a record from both its former and its present owner.").
			advise("Have the sink refuse an offset below the one that it has stored.", consumersKeys("unfenced: false"))
	case commit == "before-processing" && lostCommit:
		return because("The group's offset went back behind a commit that had been acknowledged, "+
			"so %s processed the records again.", again.Consumer).
			adviseDeduplication()
	case slices.Contains([]string{"", "in-sink", "transactional", "before-processing"}, commit):
		return nil
	case e.Claim.Delivery == history.AtMostOnce:
		return because("%s processed records and %s with their offsets uncommitted (commit: %s), "+
			"so %s processed them again.", first.Consumer, change, commit, again.Consumer).
			advise("Commit before processing.", consumersKeys("commit: before-processing"))
	case e.consumer("output") != "":
		return because("%s wrote its outputs and %s before it had committed, so %s wrote them again.",
			first.Consumer, change, again.Consumer).
			adviseTransaction()
	}
	return because("%s processed records and %s before their offsets were committed, so %s processed them again.",
		first.Consumer, change, again.Consumer).
		advise("Store the offsets in the sink, in one transaction with the effects, "+
			"or have the sink drop the ids that it has seen.", consumersKeys("commit: in-sink"))
}

func (e evidence) dirtyRead(r checker.Record) *Explanation {
	if e.consumer("isolation.level") != "read_uncommitted" {
		return nil
	}
	return because("%s reads with isolation.level=read_uncommitted, "+
		"so it got records of transactions that had not committed.", r.Consumer).
		advise("Read committed records only.", properties(history.RoleConsumer, "isolation.level=read_committed"))
}
