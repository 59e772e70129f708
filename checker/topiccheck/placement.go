package topiccheck

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

// placement says which rule put each record in its partition.
type placement struct {
	log *Log
	// rules are in the order in which they began.
	rules            []*usedRule
	unknown, keyless period
}

type usedRule struct {
	rule
	// home has the partition of each key.
	home []int32
	// alone has the records that no other rule explains, and all has a share of the others too.
	alone, all period
}

// period counts records, and spans the timestamps of those that have one.
type period struct {
	records  int64
	from, to int64
	timed    bool
}

func (p *period) add(time int64) {
	p.records++
	switch {
	case time == NoTime:
	case p.timed:
		p.from = min(p.from, time)
		p.to = max(p.to, time)
	default:
		p.from, p.to, p.timed = time, time, true
	}
}

// distance is zero for a time within the period.
func (p period) distance(time int64) int64 { return max(0, p.from-time, time-p.to) }

func explainPlacement(l *Log) placement {
	p := placement{log: l}
	for _, r := range inferRules(l) {
		used := &usedRule{rule: r, home: make([]int32, l.keys.count())}
		hash := partitioners.Hasher(r.partitioner)
		used.home[none] = -1
		for key := none + 1; key < len(used.home); key++ {
			used.home[key] = int32(hash(l.keys.at(key), r.partitions))
		}
		p.rules = append(p.rules, used)
	}
	p.eachRow(func(row int, fits uint) {
		switch time := l.time.At(row); {
		case fits == 0 && l.key.At(row) == none:
			p.keyless.add(time)
		case fits == 0:
			p.unknown.add(time)
		case bits.OnesCount(fits) == 1:
			p.rules[bits.TrailingZeros(fits)].alone.add(time)
		}
	})
	p.shareOut()
	slices.SortStableFunc(p.rules, func(a, b *usedRule) int {
		return cmp.Or(cmp.Compare(a.alone.from, b.alone.from), cmp.Compare(a.partitions, b.partitions))
	})
	return p
}

// eachRow gives a row with a bit for each rule that explains it.
func (p *placement) eachRow(visit func(row int, fits uint)) {
	for _, part := range p.log.parts {
		for row := part.from; row < part.to; row++ {
			key := p.log.key.At(row)
			var fits uint
			for i, r := range p.rules {
				if r.home[key] == part.number {
					fits |= 1 << i
				}
			}
			visit(row, fits)
		}
	}
}

// shareOut gives a record that several rules explain to the one that was at work nearest to its time. Those that were
// at work together get such records in proportion to their own.
func (p *placement) shareOut() {
	for _, r := range p.rules {
		r.all = r.alone
	}
	if len(p.rules) < 2 {
		return
	}
	p.eachRow(func(row int, fits uint) {
		if bits.OnesCount(fits) < 2 {
			return
		}
		time := p.log.time.At(row)
		var nearest *usedRule
		for i, r := range p.rules {
			if fits&(1<<i) != 0 && (nearest == nil || r.isOwedBefore(nearest, time)) {
				nearest = r
			}
		}
		nearest.all.add(time)
	})
}

func (r *usedRule) isOwedBefore(other *usedRule, time int64) bool {
	return cmp.Or(cmp.Compare(r.alone.distance(time), other.alone.distance(time)),
		cmp.Compare(r.all.records*other.alone.records, other.all.records*r.alone.records)) < 0
}

func (p placement) entries() []Placement {
	entries := []Placement{}
	add := func(partitioner string, partitions int, during period) {
		entry := Placement{Partitioner: partitioner, Partitions: partitions, Records: during.records}
		if during.timed {
			entry.From = timeOf(during.from)
			entry.To = timeOf(during.to)
		}
		if entry.Records > 0 {
			entries = append(entries, entry)
		}
	}
	for _, r := range p.rules {
		add(r.partitioner, r.partitions, r.all)
	}
	if p.partitionCount() == 1 {
		add(AnyPartitioner, 1, p.unknown)
	} else {
		add(UnknownPartitioner, p.partitionCount(), p.unknown)
	}
	add(NoKey, p.partitionCount(), p.keyless)
	return entries
}

// changes relates each rule to the last before it with the same partitioner, or else to the one before it.
func (p placement) changes() []Change {
	changes := []Change{}
	for after := 1; after < len(p.rules); after++ {
		later := p.rules[after]
		change := Change{Kind: MixedPartitioners, Before: after - 1, After: after}
		if isHandover(p.rules[after-1].alone, later.alone) {
			change.Kind = PartitionerChanged
		}
		for before, r := range p.rules[:after] {
			if r.partitioner == later.partitioner {
				change.Kind = PartitionsAdded
				change.Before = before
			}
		}
		if change.Kind == PartitionsAdded && p.rules[change.Before].partitions > later.partitions {
			// A topic cannot shrink, so a producer with the old number was at work beside one with the new.
			change.Before, change.After = change.After, change.Before
		}
		if began := p.rules[change.After].alone; began.timed {
			change.At = timeOf(began.from)
		}
		changes = append(changes, change)
	}
	return changes
}

// isHandover allows for the overlap of a rolling deploy: a tenth of the shorter period.
func isHandover(earlier, later period) bool {
	return earlier.timed && earlier.from < later.from &&
		earlier.to-later.from <= min(earlier.to-earlier.from, later.to-later.from)/10
}

// partitionCount is the log's, or more if a rule shows that a dump lacks the highest partitions.
func (p placement) partitionCount() int {
	count := p.log.partitionCount()
	for _, r := range p.rules {
		count = max(count, r.partitions)
	}
	return count
}

// lacksPartitions says whether the log is of a dump that has no record of some partition.
func (p placement) lacksPartitions() bool {
	return p.log.Partitions == 0 && len(p.log.parts) < p.partitionCount()
}

// homes returns the partitions that the key of two rows was sent to in the time between them. It returns nil if no
// rule explains the first row.
func (p placement) homes(a, b int) (homes []int32) {
	l := p.log
	key := l.key.At(a)
	explained := false
	for _, r := range p.rules {
		explained = explained || r.home[key] == l.partitionOf(a).number
		if !r.all.timed || r.all.from <= l.time.At(b) && l.time.At(a) <= r.all.to {
			homes = append(homes, r.home[key])
		}
	}
	if !explained {
		return nil
	}
	return append(homes, l.partitionOf(a).number)
}

// current returns the rule that placed the latest records.
func (p placement) current() (r rule, found bool) {
	if len(p.rules) == 0 {
		return rule{partitioners.Murmur2, max(1, p.partitionCount())}, false
	}
	return slices.MaxFunc(p.rules, func(a, b *usedRule) int {
		return cmp.Or(cmp.Compare(a.partitions, b.partitions), cmp.Compare(a.alone.to, b.alone.to))
	}).rule, true
}

func (p placement) resize(partitions int) *Resize {
	l := p.log
	now, found := p.current()
	resize := &Resize{Partitions: partitions, Partitioner: now.partitioner, Assumed: !found}
	hash := partitioners.Hasher(now.partitioner)
	seen := make([]bool, l.keys.count())
	for row := range l.Len() {
		number := l.key.Int(row)
		if number == none || seen[number] {
			continue
		}
		seen[number] = true
		resize.Keys++
		if key := l.keys.at(number); hash(key, partitions) != hash(key, p.partitionCount()) {
			resize.Moved++
		}
	}
	return resize
}
