package topiccheck

import (
	"sync"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Options are the user's part in a judgement.
type Options struct {
	// Claim comes from ParseClaim. A part of it that is not empty must be checked for the scan to pass.
	Claim history.Claim
	// Compacted says that the topics are compacted, which no record shows.
	Compacted bool
	// Partitions, if not zero, asks how many keys would move with that many.
	Partitions int
	// Examples is the most that an anomaly gets.
	Examples int
	Given    Given
}

// Given says which fields the user has named, so that no advice asks for them.
type Given struct{ ID, Seq, AgainstID bool }

// check is one judgement under way.
type check struct {
	Options
	findings
	log *Log
	// entities has what one pass over the log shows of each, and rowsOf their rows.
	entities []entity
	rowsOf   func() column.Groups
	// keyOwner has the entity of each Kafka key, if no key has two.
	keyOwner  []int32
	splitKeys int64
	placement placement
	// firstCopy has, for each id, one more than its first row. extraCopies counts its other rows.
	firstCopy   []int32
	extraCopies map[int]int
	distinctIDs int64
	// repeated and displaced are the rows that were reported as such.
	repeated, displaced column.Bits
}

// Check judges a sealed log, and reconciles output with it unless that is nil.
func Check(log, output *Log, o Options) *Result {
	c := &check{
		Options: o, log: log, findings: newFindings(o.Examples),
		repeated: column.NewBits(log.Len()), displaced: column.NewBits(log.Len()),
	}
	c.rowsOf = sync.OnceValue(func() column.Groups { return column.GroupBy(log.entity, log.entities.count()) })
	r := &Result{Version: 1, Claim: withDefaults(o.Claim)}

	var beside sync.WaitGroup
	beside.Go(func() { c.placement = explainPlacement(log) })
	r.Topic = describe(log, o.Examples)
	c.surveyEntities()
	c.checkIDs()
	beside.Wait()

	c.checkSplits()
	c.checkSequences()
	if output != nil {
		r.Against = c.reconcile(output)
	}
	r.Placement = c.placement.entries()
	r.Changes = c.placement.changes()
	if o.Partitions > 0 {
		r.Resize = c.placement.resize(o.Partitions)
	}
	c.measureSkew(r)
	c.conclude(r, output)
	return r
}
