package topiccheck

import (
	"bytes"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// reconciliation compares an output with the input, by id. It expects one output for each input.
type reconciliation struct {
	*check
	out *Log
	// arrival has, for each id, one more than its first row in the output.
	arrival []int32
	// ambiguous has the ids that are in two partitions of the output, so that no copy is known to be the first.
	ambiguous column.Bits
	// lastArrival has the last row of each id that has several, and lastForeign that of each partition whose id the
	// input lacks.
	lastArrival map[int]int
	lastForeign map[*partition]int
	surplus     []surplus
	// arrivedEarly has the ids whose first arrival may come of a copy that was not read of the input.
	arrivedEarly column.Bits
	// feeds says what each partition of the input has sent to each of the output.
	feeds map[*partition]map[*partition]*feed
	// keepsKeys says that most records have the same Kafka key in both.
	keepsKeys bool
}

// feed is rows of one input partition that are in one output partition.
type feed struct {
	lowest, highest int
	// slack is the most rows by which one was overtaken, as it is in a pool of workers.
	slack int
	// lastArrival is the last row of the output that is the first copy of one of them.
	lastArrival int
}

func (c *check) reconcile(out *Log) *Against {
	r := &reconciliation{
		check: c, out: out, arrival: make([]int32, out.ids.count()), ambiguous: column.NewBits(out.ids.count()),
		feeds: map[*partition]map[*partition]*feed{}, lastArrival: map[int]int{}, lastForeign: map[*partition]int{},
		arrivedEarly: column.NewBits(out.ids.count()),
	}
	against := &Against{Topic: describe(out, c.Examples)}
	r.checkArrivals(against)
	if against.Arrived > 0 {
		c.examined[Redelivery] = against.Arrived
		c.examined[LostDelivery] = c.distinctIDs
	}
	entities := c.entitiesWhere(func(*entity) bool { return true })
	r.checkOrder(entities)
	for _, run := range c.log.runs(c.rowsOf().Of(none)) {
		r.markEarlyArrivals(run)
	}
	r.checkRedeliveries()
	newLossCheck(r).check(append(entities, none))
	return against
}

// checkArrivals finds surplus copies. A record that the input has twice may arrive twice: that is its duplicate-write.
func (r *reconciliation) checkArrivals(against *Against) {
	again := map[int]int{}
	var sameKey int64
	for _, q := range r.out.parts {
		for row := q.from; row < q.to; row++ {
			switch id := r.out.id.Int(row); {
			case id == none:
			case r.firstCopy[id] == 0:
				against.Foreign++
				r.lastForeign[q] = row
			case r.arrival[id] == 0:
				r.arrival[id] = int32(row) + 1
				against.Arrived++
				input := int(r.firstCopy[id]) - 1
				r.noteFeed(input, row, q)
				if bytes.Equal(r.log.keys.at(r.log.key.Int(input)), r.out.keys.at(r.out.key.Int(row))) {
					sameKey++
				}
			default:
				first := int(r.arrival[id]) - 1
				if first < q.from {
					r.ambiguous.Add(id)
				}
				again[id]++
				r.lastArrival[id] = row
				if again[id] > r.extraCopies[id] {
					r.surplus = append(r.surplus, surplus{int32(row), int32(id)})
				}
			}
		}
	}
	r.keepsKeys = 2*sameKey > against.Arrived
}

func (r *reconciliation) noteFeed(input, arrival int, q *partition) {
	p := r.log.partitionOf(input)
	f := r.feeds[p][q]
	if f == nil {
		if r.feeds[p] == nil {
			r.feeds[p] = map[*partition]*feed{}
		}
		f = &feed{lowest: input, highest: input}
		r.feeds[p][q] = f
	}
	f.lastArrival = arrival
	f.lowest = min(f.lowest, input)
	f.highest = max(f.highest, input)
	f.slack = max(f.slack, f.highest-input)
}

// showOutput shows a row of the output under the key and the number of its input.
func (r *reconciliation) showOutput(row int) Shown {
	s := r.log.show(int(r.firstCopy[r.out.id.At(row)]) - 1)
	s.Position = r.out.position(row)
	s.Time = timeOf(r.out.time.At(row))
	s.Output = true
	return s
}

// arrivalOf returns the first row of the output for a row of the input, or -1. isOwed is false for a row that has no
// id, or repeats one.
func (r *reconciliation) arrivalOf(row int) (arrival int, isOwed bool) {
	id := r.log.id.At(row)
	return int(r.arrival[id]) - 1, int(r.firstCopy[id])-1 == row
}

// checkOrder finds the records that reached the output out of their entity's order: that of its numbers, or without
// those, of its offsets in each partition. A record that the input has out of order is the input's anomaly.
func (r *reconciliation) checkOrder(entities []int) {
	order := orderCheck{
		findings: &r.findings, kind: KeyReorder, log: r.out, show: r.showOutput, displaced: column.NewBits(r.out.Len()),
	}
	byOffset := order
	byOffset.isUnranked = func(row int) bool { return r.arrivedEarly.Has(r.out.id.Int(row)) }
	for _, number := range entities {
		rows := r.rowsOf().Of(number)
		runs := r.log.runs(rows)
		for _, run := range runs {
			r.markEarlyArrivals(run)
		}
		if r.isSplitInOutput(rows) {
			r.splitOutputs++
		}
		if r.entities[number].numbered > 1 {
			order.check(r.arrivals(rows, true))
			continue
		}
		for _, run := range runs {
			byOffset.check(r.arrivals(run, false))
		}
	}
}

func (r *reconciliation) isSplitInOutput(rows []int32) bool {
	var home *partition
	for _, row := range rows {
		arrival, _ := r.arrivalOf(int(row))
		switch {
		case arrival < 0:
		case home == nil:
			home = r.out.partitionOf(arrival)
		case arrival < home.from || arrival >= home.to:
			return true
		}
	}
	return false
}

// arrivals returns the output's rows for some of the input's, in the output's order.
func (r *reconciliation) arrivals(rows []int32, bySeq bool) (arrivals []ranked) {
	l := r.log
	for _, row32 := range rows {
		row := int(row32)
		arrival, isOwed := r.arrivalOf(row)
		switch {
		case arrival < 0 || !isOwed || r.ambiguous.Has(l.id.Int(row)) || r.repeated.Has(row):
		case !bySeq:
			arrivals = append(arrivals, ranked{int64(row), arrival})
		case l.hasSeq(row) && !r.displaced.Has(row):
			arrivals = append(arrivals, ranked{l.seq.At(row), arrival})
		}
	}
	slices.SortFunc(arrivals, byRow)
	return arrivals
}
