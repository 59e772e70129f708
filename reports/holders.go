package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports/internal/cause"
)

// holderRow is who held one partition when: its leaders if group is empty, and else its owners in that group.
type holderRow struct {
	strip
	partition
	group string
}

// historyRows sorts some of the changes into rows, which have no names yet.
func historyRows(changes []checker.Change, wanted func(checker.Change) bool) (rows []holderRow) {
	type key struct {
		partition
		group string
	}
	index := map[key]int{}
	mostInSync := map[key]int{}
	for _, c := range changes {
		if !wanted(c) {
			continue
		}
		k := key{partition{c.Topic, c.Partition}, c.Group}
		if _, known := index[k]; !known {
			index[k] = len(rows)
			rows = append(rows, holderRow{partition: k.partition, group: k.group})
		}
		mostInSync[k] = max(mostInSync[k], len(c.ISR))
		rows[index[k]].add(bar{start: c.Time, labels: holderLabels(c), hollow: len(c.ISR) < mostInSync[k]})
	}
	return rows
}

// holderLabels returns nil if nobody holds the partition.
func holderLabels(c checker.Change) []string {
	if id := c.Leader; c.Group == "" && id >= 0 {
		isr := shortened(cause.ListNodes(c.ISR), longestLabel)
		return []string{fmt.Sprint(id), fmt.Sprintf("%d (%s)", id, isr), fmt.Sprintf("broker %d, in sync %s", id, isr)}
	}
	owner := endOf(escape(c.Owner), longestLabel)
	if words := strings.Fields(owner); len(words) > 0 {
		return []string{words[len(words)-1], owner} // a narrow bar has room for one word
	}
	return nil
}

func (c chart) leaders(t checker.Timeline) (*figure, error) {
	rows := historyRows(t.Changes, func(c checker.Change) bool { return c.Group == "" })
	return c.holders("Leaders and in-sync replicas",
		"A bar is a leading broker and its in-sync replicas, named if there is room. "+
			"A hollow bar has fewer than it once had. In a gap no leader was seen.", rows)
}

func (c chart) owners(t checker.Timeline) (*figure, error) {
	rows := historyRows(t.Changes, func(c checker.Change) bool { return c.Group != "" })
	return c.holders("Partition owners",
		"A bar is a consumer, named if there is room. In a gap the partition has no owner.", rows)
}

// holders draws the violation's partitions first. If there are too many others, it takes those that changed most, and
// sums up the rest in one row.
func (c chart) holders(title, note string, rows []holderRow) (*figure, error) {
	tooMany := len(rows) > mostStrips
	slices.SortFunc(rows, func(a, b holderRow) int {
		order := cmp.Compare(c.first.rank(a.partition, a.group), c.first.rank(b.partition, b.group))
		if tooMany {
			order = cmp.Or(order, cmp.Compare(len(b.bars), len(a.bars)))
		}
		return cmp.Or(order, cmp.Compare(a.group, b.group), cmp.Compare(a.topic, b.topic), cmp.Compare(a.id, b.id))
	})
	names := rowNamer{
		byTopic: slices.ContainsFunc(rows, func(r holderRow) bool { return r.topic != rows[0].topic }),
		byGroup: slices.ContainsFunc(rows, func(r holderRow) bool { return r.group != rows[0].group }),
	}
	var rest []holderRow
	if tooMany {
		rows, rest = rows[:mostStrips-1], rows[mostStrips-1:]
	}
	var drawn strips
	marked := false
	for _, row := range rows {
		blamed := c.first.blames(row.partition, row.group)
		marked = marked || blamed
		row.name = when(blamed, "* ") + names.of(row.partition, row.group)
		drawn = append(drawn, row.strip)
	}
	note = joined(" ", note, names.key(), when(marked, blamedNote))
	if tooMany {
		drawn = append(drawn, summedUp(rest))
		note += fmt.Sprintf(" Of %s rows, it shows %sthose that changed most. "+
			"The ticks in the last are changes in the other %s.",
			number(len(rows)+len(rest)), when(marked, "the violation's and "), number(len(rest)))
	}
	return c.strips(title, note, drawn)
}

const blamedNote = "* marks a partition in an example of the violation."

func summedUp(rows []holderRow) strip {
	sum := strip{name: number(len(rows)) + " more"}
	for _, row := range rows {
		for _, b := range row.bars[1:] {
			sum.ticks = append(sum.ticks, b.start)
		}
	}
	slices.Sort(sum.ticks)
	return sum
}

// rowNamer gives partitions short names, such as "p0" or "g2 t2 p0". It numbers topics and groups if there are several.
type rowNamer struct {
	byTopic, byGroup bool
	topics, groups   []string
}

func (n *rowNamer) of(p partition, group string) (name string) {
	numbered := func(letter string, seen *[]string, full string) string {
		if !slices.Contains(*seen, full) {
			*seen = append(*seen, full)
		}
		return fmt.Sprintf("%s%d ", letter, slices.Index(*seen, full)+1)
	}
	if n.byGroup {
		name += numbered("g", &n.groups, group)
	}
	if n.byTopic {
		name += numbered("t", &n.topics, p.topic)
	}
	return name + fmt.Sprintf("p%d", p.id)
}

// key spells out the numbers that it has given.
func (n *rowNamer) key() string {
	var parts []string
	for i, group := range n.groups {
		parts = append(parts, fmt.Sprintf("g%d is the group %s", i+1, group))
	}
	for i, topic := range n.topics {
		parts = append(parts, fmt.Sprintf("t%d is the topic %s", i+1, topic))
	}
	return when(len(parts) > 0, "Here "+escape(strings.Join(parts, ", "))+".")
}
