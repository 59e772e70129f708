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
	// Inputs holds the partitions of its topics, in order.
	Inputs []int
	// OutsideLog says that some of its effects have no place in a log. Those may have been recorded
	// late and in any order.
	OutsideLog bool

	topics map[string]bool
}

// Reads says whether a topic is one of its own.
func (g *Group) Reads(topic string) bool { return g.topics[topic] }

// HasInput says whether a partition is one of Inputs.
func (g *Group) HasInput(partition int) bool {
	_, found := slices.BinarySearch(g.Inputs, partition)
	return found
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
				Drained: map[int]int64{}, State: map[history.Name]*Event{}, topics: map[string]bool{},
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
		for _, topic := range g.Topics {
			if !g.topics[topic] {
				g.topics[topic] = true
				g.Inputs = append(g.Inputs, r.PartitionsOf(topic)...)
			}
		}
		slices.Sort(g.Inputs)
	}
	for i := 0; i < len(r.Others) && len(r.Groups) <= maxGroups; i++ {
		switch e := &r.Others[i]; e.Type {
		case history.Drained:
			named(e.Group).Drained[r.PartitionOf(e)] = e.Offset
		case history.State:
			named(e.Group).State[e.Key] = e
		}
	}
	for run := range r.Processes.Group.Runs() {
		if len(r.Groups) > maxGroups {
			break
		}
		r.addEffects(named(history.Name(run.Value)), run.From, run.To)
	}
	if len(r.Groups) > maxGroups {
		return errTooManyGroups
	}
	return nil
}

// addEffects takes rows of Processes.
func (r *reader) addEffects(g *Group, from, to int) {
	p := &r.Processes
	for row := from; row < to; row++ {
		root := r.Root(p.Record(row))
		outcome := history.OK
		if r.outsideLog && !p.InLog(row) {
			g.OutsideLog = true
		}
		if len(r.Txns) > 1 && p.Txn.At(row) > 0 {
			outcome = r.Txns[p.Txn.At(row)].Actual
		}
		switch {
		case outcome == history.Unknown:
			g.Maybe.Add(root)
		case outcome == history.Fail:
		case !g.Done.Add(root):
			g.Repeats = append(g.Repeats, int32(row))
		case g.Firsts == nil:
			g.Firsts = append(make([]int32, 0, min(r.Records(), p.Len())/len(r.Groups)), int32(row))
		default:
			g.Firsts = append(g.Firsts, int32(row))
		}
	}
}
