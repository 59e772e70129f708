package facts

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Group is what one consumer group processed. Processing a derived record processes its root.
type Group struct {
	history.Group
	// Declared says that the header lists it, so that its topics are known.
	Declared bool
	// Firsts holds the rows of Processes at which a root first took effect, Repeats the later ones.
	Firsts, Repeats []int32
	// Done holds the roots that took effect, and Maybe those in a transaction of unknown outcome.
	Done, Maybe column.Bits
	// Drained holds its last Drained offset in each partition, and State each entity's last State.
	Drained map[int]int64
	State   map[history.Name]*Event
	// Inputs holds the partitions of its topics.
	Inputs []int
	// OutsideLog says that some of its effects have no place in a log. Those may have been recorded
	// late and in any order.
	OutsideLog bool
}

// maxGroups bounds the memory of a history that names ever more groups.
const maxGroups = 256

var errTooManyGroups = fmt.Errorf("the history has more than %d consumer groups, the limit", maxGroups)

func (r *reader) gatherGroups() error {
	byText := map[string]*Group{}
	byName := map[history.Name]*Group{}
	add := func(described history.Group, declared bool) *Group {
		g := byText[described.Name]
		if g == nil {
			g = &Group{
				Group: described, Declared: declared,
				Done: column.NewBits(r.Records()), Maybe: column.NewBits(r.Records()),
				Drained: map[int]int64{}, State: map[history.Name]*Event{},
			}
			byText[g.Name] = g
			r.Groups = append(r.Groups, g)
		}
		return g
	}
	named := func(name history.Name) *Group {
		if byName[name] == nil {
			byName[name] = add(history.Group{Name: r.Text(name)}, false)
		}
		return byName[name]
	}
	for _, described := range r.Header.Groups {
		if len(r.Groups) > maxGroups {
			return errTooManyGroups
		}
		if byText[described.Name] != nil {
			return fmt.Errorf("the header lists the group %q twice", described.Name)
		}
		g := add(described, true)
		for index, p := range r.Partitions {
			if slices.Contains(g.Topics, r.Text(p.Topic)) {
				g.Inputs = append(g.Inputs, index)
			}
		}
	}
	for i := 0; i < len(r.Others) && len(r.Groups) <= maxGroups; i++ {
		switch e := &r.Others[i]; e.Type {
		case history.Drained:
			named(e.Group).Drained[r.PartitionOf(e)] = e.Offset
		case history.State:
			named(e.Group).State[e.Key] = e
		}
	}
	var g *Group
	for row, last := 0, -1; row < r.Processes.Len() && len(r.Groups) <= maxGroups; row++ {
		if name := r.Processes.Group.Int(row); name != last {
			g = named(history.Name(name))
			last = name
		}
		r.addEffect(g, row)
	}
	if len(r.Groups) > maxGroups {
		return errTooManyGroups
	}
	return nil
}

func (r *reader) addEffect(g *Group, row int) {
	root := r.Root(r.Processes.Record(row))
	outcome := history.OK
	if !r.Processes.InLog(row) {
		g.OutsideLog = true
	}
	if txn := r.Processes.Txn.Int(row); txn > 0 {
		outcome = r.Txns[txn].Actual
	}
	switch {
	case outcome == history.Unknown:
		g.Maybe.Add(root)
	case outcome == history.Fail:
	case !g.Done.Add(root):
		g.Repeats = append(g.Repeats, int32(row))
	case g.Firsts == nil:
		g.Firsts = append(make([]int32, 0, min(r.Records(), r.Processes.Len())/len(r.Groups)), int32(row))
	default:
		g.Firsts = append(g.Firsts, int32(row))
	}
}
