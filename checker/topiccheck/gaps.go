package topiccheck

import (
	"fmt"
	"slices"
	"sort"
)

const (
	excuseUnreadable = "records of the same key that have no number stand in their place"
	excuseWindow     = "they belong before the first offset that was read, or between two dumps"
	excuseCompacted  = "compaction may have removed them"

	doubtUnreadable = "a record or a line that cannot be read may hold it"
	doubtCompacted  = "compaction may have removed it (--compacted says that the topic is compacted)"
	doubtCleaner    = "the cleaner may have removed it while the topic was read"
	doubtRetry      = "the record beside it may be a retry, and then it may be among the offsets that were not read"
	doubtElsewhere  = "it may be in another partition, outside what was read of that"
)

// gap is the numbers that an entity lacks between those of two rows.
type gap struct {
	entity, before, after int
	// held counts the numbers whose place a record without one holds, and missing the rest.
	missing, held int64
	// mayBeHidden says that a blind spot could hold the numbers.
	mayBeHidden bool
}

// gapCheck finds the numbers that an entity skips.
//
// The evidence is a lower and a higher number, so nothing is missing before an entity's first or after its last. Free
// offsets are no gap, and mostly excuse none: markers take offsets and no numbers, and a cleaner that removes a record
// removes all earlier ones with its key. Compaction leaves a gap only in an entity with several keys or partitions, or
// if it overtakes the reader.
type gapCheck struct {
	*check
	gaps []gap
	// unnumbered has the sorted rows without a number, by entity. Those of no known entity are under none.
	unnumbered map[int][]int
	// idle says that such a row stands between two numbers that follow each other. So they need not use one up.
	idle bool
	// thinned has the partitions that look as if the cleaner overtook the reader.
	thinned map[*partition]bool
	// runs has the rows of the entity runsOf, by partition.
	runs   [][]int32
	runsOf int
}

func newGapCheck(c *check) *gapCheck {
	g := &gapCheck{check: c, unnumbered: map[int][]int{}}
	for row := range c.log.Len() {
		owner := c.log.entity.Int(row)
		if owner != none && c.log.hasSeq(row) {
			continue
		}
		if owner == none && c.keyOwner != nil {
			owner = int(c.keyOwner[c.log.key.At(row)])
		}
		g.unnumbered[owner] = append(g.unnumbered[owner], row)
	}
	return g
}

// collect takes an entity's distinct numbers, in their order.
func (g *gapCheck) collect(entity int, numbers []ranked) {
	g.examined[SequenceGap] += int64(len(numbers) - 1)
	known := len(g.gaps)
	for i := 1; i < len(numbers); i++ {
		step := gap{entity: entity, before: numbers[i-1].row, after: numbers[i].row}
		step.missing = skipped(numbers[i-1].rank, numbers[i].rank)
		if step.missing > 0 {
			g.gaps = append(g.gaps, step)
		} else if !g.idle {
			g.idle = g.unnumberedIn(step, entity) > 0
		}
	}
	if len(g.gaps) > known {
		g.markHidden(g.gaps[known:], numbers)
	}
}

// markHidden takes the gaps and the distinct numbers of one entity.
func (g *gapCheck) markHidden(gaps []gap, numbers []ranked) {
	l := g.log
	spots := map[*partition]blindSpots{}
	for records := slices.SortedFunc(slices.Values(numbers), byRow); len(records) > 0; {
		p := l.partitionOf(records[0].row)
		end := sort.Search(len(records), func(i int) bool { return records[i].row >= p.to })
		spots[p] = l.blindSpotsOf(records[:end], true)
		records = records[end:]
	}
	for i, gap := range gaps {
		if g.inOnePartition(gap) {
			spot := spots[l.partitionOf(gap.after)].holding(l.seq.At(gap.after)-1, max(gap.before, gap.after))
			gaps[i].mayBeHidden = spot != nil && spot.room >= gap.missing
		}
	}
}

func (g *gapCheck) judge() {
	g.findThinned()
	for _, gap := range g.gaps {
		if held := min(gap.missing, g.unnumberedIn(gap, gap.entity)); held > 0 && !g.idle {
			g.excuse(SequenceGap, held, excuseUnreadable)
			gap.missing -= held
			gap.held = held
		}
		if gap.missing == 0 {
			continue
		}
		if excuse, doubt := g.explain(gap); excuse != "" {
			g.excuse(SequenceGap, gap.missing, excuse)
		} else {
			g.report(SequenceGap, gap.missing, doubt, func() Example { return g.example(gap) })
		}
	}
	if steps := g.examined[SequenceGap]; steps >= 20 && 2*int64(len(g.gaps)) > steps {
		g.notes = append(g.notes, "Most steps from one number to the next are gaps. "+
			"If the numbers count for something other than the key, name that with --key-path.")
	}
}

// explain returns neither an excuse nor a doubt for a gap that is proven.
func (g *gapCheck) explain(gap gap) (excuse, doubt string) {
	l := g.log
	unnumbered := g.unnumberedIn(gap, gap.entity) - gap.held
	compactable := g.mayBeCompacted(gap)
	switch {
	case g.isOutsideWindow(gap):
		return excuseWindow, ""
	case compactable && g.Compacted:
		return excuseCompacted, ""
	case compactable:
		return "", doubtCompacted
	case g.Compacted && g.hasRoom(gap):
		return "", doubtCleaner
	case unnumbered+g.unnumberedIn(gap, none)+min(l.damagedLines(), g.room(gap)) >= gap.missing:
		return "", doubtUnreadable
	case gap.mayBeHidden:
		return "", doubtRetry
	case !g.wasAllRead(gap):
		return "", doubtElsewhere
	}
	return "", ""
}

func (g *gapCheck) inOnePartition(gap gap) bool {
	return g.log.partitionOf(gap.before) == g.log.partitionOf(gap.after)
}

// room counts the free offsets at which the missing records could have been.
func (g *gapCheck) room(gap gap) (free int64) {
	if !g.entities[gap.entity].split {
		return g.log.freeBetween(gap.before, gap.after)
	}
	for _, run := range g.rowsByPartition(gap.entity) {
		p := g.log.partitionOf(int(run[0]))
		free = sum(free, g.log.freeBetween(p.from, p.to-1))
	}
	return free
}

func (g *gapCheck) hasRoom(gap gap) bool { return g.room(gap) >= gap.missing }

func (g *gapCheck) rowsByPartition(entity int) [][]int32 {
	if g.runsOf != entity {
		g.runs = g.log.runs(g.rowsOf().Of(entity))
		g.runsOf = entity
	}
	return g.runs
}

// unnumberedIn counts an owner's rows without a number that stand within a gap: by offset in the gap's partitions,
// and by time in the others.
func (g *gapCheck) unnumberedIn(gap gap, owner int) (count int64) {
	l := g.log
	rows := g.unnumbered[owner]
	if len(rows) == 0 {
		return 0
	}
	between := func(from, to int) []int {
		start, _ := slices.BinarySearch(rows, from)
		end, _ := slices.BinarySearch(rows, to)
		return rows[start:max(start, end)]
	}
	if !g.entities[gap.entity].split {
		return int64(len(between(min(gap.before, gap.after), max(gap.before, gap.after))))
	}
	for _, run := range g.rowsByPartition(gap.entity) {
		p := l.partitionOf(int(run[0]))
		inside := between(p.from, p.to)
		firstFrom := func(time int64) int {
			i, _ := slices.BinarySearchFunc(inside, time, func(row int, t int64) int { return int(l.time.At(row) - t) })
			return i
		}
		start, end := firstFrom(l.time.At(gap.before)), firstFrom(l.time.At(gap.after)+1)
		if p == l.partitionOf(gap.before) {
			start, _ = slices.BinarySearch(inside, gap.before)
		}
		if p == l.partitionOf(gap.after) {
			end, _ = slices.BinarySearch(inside, gap.after)
		}
		count += int64(max(0, end-start))
	}
	return count
}

// isOutsideWindow also knows 4 1 5, where 1 is a late repeat, and 2 and 3 came before the window.
func (g *gapCheck) isOutsideWindow(gap gap) bool {
	l := g.log
	if !g.inOnePartition(gap) {
		return false
	}
	e := g.entities[gap.entity]
	first := int(e.first)
	belowFirst := !e.split && l.hasSeq(first) && l.seq.At(gap.after) <= l.seq.At(first)
	return belowFirst && l.mayFollowUnseen(first) || l.unreadBetween(gap.before, gap.after) >= gap.missing
}

func (g *gapCheck) mayBeCompacted(gap gap) bool {
	l := g.log
	e := g.entities[gap.entity]
	p := l.partitionOf(gap.after)
	switch {
	case g.thinned[p] && g.hasRoom(gap):
		return true
	case e.split:
		return slices.ContainsFunc(g.rowsByPartition(gap.entity), func(run []int32) bool {
			first := int(run[0])
			in := l.partitionOf(first)
			if e.manyKeys {
				return l.freeBetween(in.from, min(in.uncompacted, in.to-1)) > 0
			}
			return l.maySurviveCompaction(first) && (!l.hasSeq(first) || l.seq.At(first) >= l.seq.At(gap.after))
		})
	case e.manyKeys:
		from, to := min(gap.before, gap.after), min(max(gap.before, gap.after), p.uncompacted)
		return from < to && l.freeBetween(from, to) >= gap.missing
	}
	return false
}

// findThinned looks for the mark of a cleaner that overtook the reader: most of a partition's entities have a gap, and
// there is a free offset for every missing record. Records that are lost on their way to the log leave none.
func (g *gapCheck) findThinned() {
	const fewest = 4
	type tally struct {
		entities, last int
		missing        int64
	}
	l := g.log
	tallies := map[*partition]tally{}
	for _, gap := range g.gaps {
		if g.entities[gap.entity].split || !g.hasRoom(gap) {
			continue
		}
		p := l.partitionOf(gap.after)
		t := tallies[p]
		if t.last != gap.entity {
			t.entities++
		}
		tallies[p] = tally{t.entities, gap.entity, sum(t.missing, gap.missing)}
	}
	candidates := map[*partition]int{}
	for _, e := range g.entities[none+1:] {
		if len(tallies) > 0 && e.numbered > 1 && !e.split {
			candidates[l.partitionOf(int(e.first))]++
		}
	}
	g.thinned = map[*partition]bool{}
	for p, t := range tallies {
		free := l.freeBetween(p.from, p.to-1)
		// If the missing records explain few of the free offsets, transactions used those up.
		g.thinned[p] = t.entities >= fewest && 2*t.entities > candidates[p] && t.missing <= free && t.missing > free/2
	}
}

// wasAllRead says whether each partition that the missing records may have gone to was read for the time of the gap.
func (g *gapCheck) wasAllRead(gap gap) bool {
	l := g.log
	covers := func(p *partition) bool { return l.covers(p, gap.before, gap.after) }
	for _, run := range g.rowsByPartition(gap.entity) {
		if !covers(l.partitionOf(int(run[0]))) {
			return false
		}
	}
	homes := g.placement.homes(gap.before, gap.after)
	if g.isScattered(g.splitKeys) && (homes == nil || g.entities[gap.entity].manyKeys) { // it could be anywhere
		return !g.placement.lacksPartitions() && !slices.ContainsFunc(l.parts, func(p *partition) bool {
			return !covers(p)
		})
	}
	return !slices.ContainsFunc(homes, func(number int32) bool { return !covers(l.numbered(number)) })
}

func (g *gapCheck) example(gap gap) Example {
	before, after := g.log.show(gap.before), g.log.show(gap.after)
	missing := Range{*before.Seq + 1, *after.Seq - 1}
	what := fmt.Sprintf("seq %d to %d are", missing.From, missing.To)
	switch {
	case gap.held > 0:
		what = fmt.Sprintf("at least %d of %s", gap.missing, what)
	case gap.missing == 1:
		what = fmt.Sprintf("seq %d is", missing.From)
	}
	return Example{Missing: &missing, Records: []Shown{before, after}, Summary: fmt.Sprintf(
		"Key %q: %s missing, between %s at %s and %s at %s.",
		before.Key, what, before.name(), before.Position, after.name(), after.Position)}
}
