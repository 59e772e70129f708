package topiccheck

import "fmt"

const doubtInputCopy = "the input may have it again, among the offsets that were not read"

// surplus is a row of the output whose id has arrived more often than the input has it.
type surplus struct{ row, id int32 }

// markEarlyArrivals finds the ids whose first arrival may have been made from an earlier copy that was not read. It
// takes the rows of one entity in one partition of the input. What unread offsets gave stands in the output no later
// than the last copy of the entity's next record.
func (r *reconciliation) markEarlyArrivals(rows []int32) {
	l := r.log
	hasHoles := l.hasHoles(l.partitionOf(int(rows[0])))
	followsUnseen := l.hiddenBefore(int(rows[0])) > 0
	if !hasHoles && !followsUnseen {
		return
	}
	var in *partition
	last := -1
	for i, row := range rows {
		if hasHoles && i > 0 && l.hiddenBetween(int(rows[i-1]), int(row)) > 0 {
			followsUnseen = true
		}
		arrival, isOwed := r.arrivalOf(int(row))
		if arrival < 0 {
			continue
		}
		id := l.id.Int(int(row))
		if followsUnseen {
			last = max(arrival, r.lastArrival[id])
			in = r.out.partitionOf(last)
			followsUnseen = false
		}
		if isOwed && arrival <= last && arrival >= in.from {
			r.arrivedEarly.Add(id)
		}
	}
}

// checkRedeliveries proves a surplus copy only if no unread record of the input can have given it.
func (r *reconciliation) checkRedeliveries() {
	l := r.log
	// used counts the hidden offsets of each partition that a copy has been put down to.
	used := map[*partition]int64{}
	for _, s := range r.surplus {
		row, id := int(s.row), int(s.id)
		input := int(r.firstCopy[id]) - 1
		p := l.partitionOf(input)
		doubt := ""
		switch {
		case r.arrivedEarly.Has(id), r.mayComeOfLaterInput(p, row):
			doubt = doubtInputCopy
		case l.hiddenBetween(input, p.to-1) > 0 && used[p] < l.hiddenBetween(p.from, p.to-1):
			used[p]++
			doubt = doubtInputCopy
		}
		r.report(Redelivery, 1, doubt, func() Example { return r.redelivery(row, int(r.arrival[id])-1) })
	}
}

// mayComeOfLaterInput says whether the input is known to go on after what was read of a partition, and a row of the
// output stands after all that was read has arrived.
func (r *reconciliation) mayComeOfLaterInput(p *partition, row int) bool {
	q := r.out.partitionOf(row)
	last := -1
	if f := r.feeds[p][q]; f != nil {
		last = f.lastArrival
	}
	return row > last && (p.endsEarly || r.lastForeign[q] > max(0, last))
}

func (r *reconciliation) redelivery(row, first int) Example {
	again, original := r.showOutput(row), r.showOutput(first)
	return Example{Records: []Shown{again, original}, Summary: fmt.Sprintf("%s is at %s, and again at %s.",
		again.subject(), original.place(), again.Position)}
}
