package topiccheck

import (
	"fmt"
	"sync"
)

const (
	doubtPending = "it may still be on its way, since the output has nothing that surely came later " +
		"(--until ends the input earlier)"
	doubtEarly     = "it may have arrived before what was read of the output (--since starts the input later)"
	doubtPartition = "it may be in a partition that the output's dump lacks"
)

// lossCheck finds the inputs that have no output.
//
// The evidence is that the service has gone past the record, within what was read: the partition of the output that
// it was due in has a later record of its input partition, and an earlier one unless it was read from offset 0. A
// service that lags, and an output that was dumped before its input, look like loss and are only suggested as such.
type lossCheck struct {
	*reconciliation
	// unreadable counts the output's records without an id that no input has been matched with, by key. Those that
	// could stand for any input are in unreadableAny.
	unreadable      map[string]int64
	unreadableAny   int64
	lacksPartitions func() bool
}

func newLossCheck(r *reconciliation) *lossCheck {
	c := &lossCheck{reconciliation: r, unreadable: map[string]int64{}, unreadableAny: r.out.damagedLines()}
	c.lacksPartitions = sync.OnceValue(func() bool { return explainPlacement(r.out).lacksPartitions() })
	for row := range r.out.Len() {
		switch {
		case r.out.id.At(row) != none:
		case r.keepsKeys:
			c.unreadable[string(r.out.keys.at(r.out.key.Int(row)))]++
		default:
			c.unreadableAny++
		}
	}
	return c
}

func (c *lossCheck) check(entities []int) {
	for _, number := range entities {
		rows := c.rowsOf().Of(number)
		stayTogether := number != none && !c.isScattered(c.splitOutputs) && !c.isSplitInOutput(rows)
		for _, run := range c.log.runs(rows) {
			c.checkRun(run, stayTogether)
		}
	}
}

// checkRun takes the rows of one entity in one partition. If they stay together, each one's neighbours say where in
// the output it was due.
func (c *lossCheck) checkRun(rows []int32, stayTogether bool) {
	var missing []int
	earlier := -1
	settle := func(later int) {
		for _, row := range missing {
			c.judge(row, earlier, later, stayTogether)
		}
		missing = missing[:0]
	}
	for _, row := range rows {
		switch arrival, isOwed := c.arrivalOf(int(row)); {
		case !isOwed:
		case arrival < 0:
			missing = append(missing, int(row))
		case stayTogether:
			settle(arrival)
			earlier = arrival
		}
	}
	settle(-1)
}

// judge takes the output's rows for the entity's records before and after a missing one, or -1.
func (c *lossCheck) judge(row, earlier, later int, stayTogether bool) {
	doubt := c.windowDoubt(row, earlier, later)
	compactable := c.mayBeCompacted(row, earlier, later, stayTogether)
	switch {
	case compactable && c.Compacted:
		c.excuse(LostDelivery, 1, excuseCompacted)
		return
	case doubt != "":
	case compactable:
		doubt = doubtCompacted
	case c.takeUnreadable(row):
		doubt = doubtUnreadable
	}
	c.report(LostDelivery, 1, doubt, func() Example {
		s := c.log.show(row)
		summary := fmt.Sprintf("%s at %s is not in the output.", s.subject(), s.Position)
		return Example{Summary: summary, Records: []Shown{s}}
	})
}

func (c *lossCheck) windowDoubt(row, earlier, later int) string {
	feeds := c.feeds[c.log.partitionOf(row)]
	var due *partition
	if neighbour := max(earlier, later); neighbour >= 0 {
		due = c.out.partitionOf(neighbour)
	}
	pending, early := len(feeds) == 0, false
	for q, f := range feeds {
		if due == nil || q == due {
			pending = pending || later < 0 && f.highest-f.slack <= row
			early = early || earlier < 0 && c.out.startsLate(q) && f.lowest+f.slack >= row
		}
	}
	switch {
	case pending:
		return doubtPending
	case early:
		return doubtEarly
	case due == nil && c.lacksPartitions():
		return doubtPartition
	}
	return ""
}

// mayBeCompacted is about the output. Of each key the cleaner keeps the last record, and none before it.
func (c *lossCheck) mayBeCompacted(row, earlier, later int, stayTogether bool) bool {
	if c.keepsKeys && stayTogether && !c.entities[c.log.entity.At(row)].manyKeys {
		return earlier < 0 && later >= 0 && (c.out.maySurviveCompaction(later) ||
			c.Compacted && later < c.out.partitionOf(later).uncompacted && c.out.mayFollowUnseen(later))
	}
	for q := range c.feeds[c.log.partitionOf(row)] {
		if c.out.freeBetween(q.from, min(q.uncompacted, q.to-1)) > 0 && c.isFedAfter(q, row) {
			return true
		}
	}
	return false
}

// isFedAfter says whether what the cleaner may have cleaned of an output partition reaches past a row of the input.
func (c *lossCheck) isFedAfter(q *partition, row int) bool {
	return q.uncompacted == q.to || c.out.time.At(q.uncompacted) >= c.log.time.At(row)
}

func (c *lossCheck) takeUnreadable(row int) bool {
	key := c.log.keys.at(c.log.key.Int(row))
	switch {
	case c.unreadable[string(key)] > 0:
		c.unreadable[string(key)]--
	case c.unreadableAny > 0:
		c.unreadableAny--
	default:
		return false
	}
	return true
}
