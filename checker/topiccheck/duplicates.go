package topiccheck

import "fmt"

// checkIDs finds each id that stands at two offsets. The same offset in two dumps is one record, and Seal has made it
// so. A record of an aborted transaction is a duplicate of its retry only to a tool that read it uncommitted.
func (c *check) checkIDs() {
	l := c.log
	c.firstCopy = make([]int32, l.ids.count())
	c.extraCopies = map[int]int{}
	var identified int64
	for row := range l.Len() {
		id := l.id.Int(row)
		switch {
		case id == none && (!l.hasSeq(row) || l.entity.At(row) == none):
			continue
		case id == none:
		case c.firstCopy[id] == 0:
			c.firstCopy[id] = int32(row) + 1
			c.distinctIDs++
		default:
			c.extraCopies[id]++
			c.reportRepeat(row, int(c.firstCopy[id])-1)
		}
		identified++
	}
	if identified > 1 {
		c.examined[DuplicateWrite] = identified
	}
}

// reportRepeat counts a row once, although both its id and its number may repeat.
func (c *check) reportRepeat(row, original int) {
	if !c.repeated.Add(row) {
		return
	}
	c.report(DuplicateWrite, 1, "", func() Example {
		again, first := c.log.show(row), c.log.show(original)
		summary := fmt.Sprintf("%s is at %s, and again at %s", first.subject(), first.Position, again.Position)
		if again.name() != first.name() {
			summary += " as " + again.name()
		}
		return Example{Summary: summary + ".", Records: []Shown{again, first}}
	})
}
