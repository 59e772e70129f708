package column

// Groups is rows sorted into numbered groups. Each group keeps its rows in their order.
type Groups struct {
	// Rows holds group 0, then group 1, and so on.
	Rows   []int32
	starts []int32
}

// GroupBy sorts the rows below rows by key, which is below groups, or negative to leave a row out.
// It calls key twice for each row.
func GroupBy(rows, groups int, key func(row int) int) Groups {
	starts := make([]int32, groups+2)
	for row := range rows {
		if k := key(row); k >= 0 {
			starts[k+2]++
		}
	}
	for k := range groups {
		starts[k+2] += starts[k+1]
	}
	sorted := make([]int32, starts[groups+1])
	for row := range rows {
		if k := key(row); k >= 0 {
			sorted[starts[k+1]] = int32(row)
			starts[k+1]++
		}
	}
	return Groups{sorted, starts[:groups+1]}
}

// Start returns where a group begins in Rows.
func (g Groups) Start(group int) int { return int(g.starts[group]) }

// Of returns a group's part of Rows.
func (g Groups) Of(group int) []int32 { return g.Rows[g.starts[group]:g.starts[group+1]] }
