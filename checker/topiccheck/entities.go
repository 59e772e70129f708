package topiccheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// entity is what one pass over the log shows of one.
type entity struct {
	lastSeq int64
	// first and last are rows. numbered counts the records with a sequence number.
	first, last, records, numbered int32
	// irregular says that its numbers do not simply count up in one partition. Only then are its rows looked at again.
	irregular bool
	split     bool
	// manyKeys says that its records differ in their Kafka key.
	manyKeys bool
}

func (c *check) surveyEntities() {
	l := c.log
	c.entities = make([]entity, l.entities.count())
	for _, p := range l.parts {
		for row := p.from; row < p.to; row++ {
			e := &c.entities[l.entity.At(row)]
			if e.records == 0 {
				e.first = int32(row)
			} else if int(e.last) < p.from {
				e.split = true
				e.irregular = true
			}
			e.last = int32(row)
			e.records++
			if !l.hasSeq(row) {
				e.irregular = true
				continue
			}
			seq := l.seq.At(row)
			e.irregular = e.irregular || e.numbered > 0 && seq != e.lastSeq+1
			e.lastSeq = seq
			e.numbered++
		}
	}
	if l.entities != l.keys {
		c.surveyKeys()
	}
}

// surveyKeys relates entities to Kafka keys, where they are not the same thing.
func (c *check) surveyKeys() {
	l := c.log
	owners := make([]int32, l.keys.count())
	keys := make([]int32, len(c.entities))
	shared := false
	for row := range l.Len() {
		key, owner := int32(l.key.At(row)), int32(l.entity.At(row))
		if key == none || owner == none {
			continue
		}
		shared = shared || owners[key] != none && owners[key] != owner
		owners[key] = owner
		if keys[owner] != none && keys[owner] != key {
			c.entities[owner].manyKeys = true
		}
		keys[owner] = key
	}
	if !shared {
		c.keyOwner = owners
	}
}

// entitiesWhere returns entities in the order of their first rows, which does not depend on how the log was read.
func (c *check) entitiesWhere(wanted func(*entity) bool) (numbers []int) {
	for number := none + 1; number < len(c.entities); number++ {
		if e := &c.entities[number]; e.records > 0 && wanted(e) {
			numbers = append(numbers, number)
		}
	}
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(c.entities[a].first, c.entities[b].first) })
	return numbers
}

// checkSplits finds the entities that are in several partitions. Kafka keeps no order among those records.
func (c *check) checkSplits() {
	var examined int64
	for _, e := range c.entities[none+1:] {
		if e.records > 1 {
			examined++
		}
	}
	c.examined[KeySplit] = examined
	for _, number := range c.entitiesWhere(func(e *entity) bool { return e.split }) {
		c.splitKeys++
		c.report(KeySplit, 1, "", func() Example { return c.splitExample(number) })
	}
}

// isScattered says whether so many entities are split that any record could be in any partition.
func (c *check) isScattered(split int64) bool { return 2*split > c.examined[KeySplit] }

func (c *check) splitExample(number int) (e Example) {
	const most = 4
	runs := c.log.runs(c.rowsOf().Of(number))
	var places []string
	for _, run := range runs[:min(most, len(runs))] {
		first := c.log.show(int(run[0]))
		e.Records = append(e.Records, first)
		places = append(places, fmt.Sprintf("%d from %s", len(run), first.Position))
	}
	e.Summary = fmt.Sprintf("Key %q has records in %d partitions: %s.",
		e.Records[0].Key, len(runs), strings.Join(places, ", "))
	return e
}
