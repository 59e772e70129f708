package column

// Groups is rows sorted into numbered groups. Each group keeps its rows in their order.
type Groups struct {
	// Rows holds group 0, then group 1, and so on.
	Rows   []int32
	starts []int32
}

// GroupBy sorts a column's rows by their values, which are from 0 and below groups.
func GroupBy(keys *Packed, groups int) Groups {
	starts := make([]int32, groups+2)
	for run := range keys.Runs() {
		starts[run.Value+2] += int32(run.To - run.From)
	}
	for k := range groups {
		starts[k+2] += starts[k+1]
	}
	sorted := make([]int32, keys.Len())
	for run := range keys.Runs() {
		at := starts[run.Value+1]
		for row := run.From; row < run.To; row++ {
			sorted[at] = int32(row)
			at++
		}
		starts[run.Value+1] = at
	}
	return Groups{sorted, starts[:groups+1]}
}

// Start returns where a group begins in Rows.
func (g Groups) Start(group int) int { return int(g.starts[group]) }

// Of returns a group's part of Rows.
func (g Groups) Of(group int) []int32 { return g.Rows[g.starts[group]:g.starts[group+1]] }
