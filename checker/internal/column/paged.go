package column

const (
	pageShift = 10
	pageRows  = 1 << pageShift
)

// Paged is a column whose rows can be changed. The zero value is empty.
type Paged[T any] struct {
	rows  int
	pages []*[pageRows]T
}

// Len returns the number of rows.
func (p *Paged[T]) Len() int { return p.rows }

// Append adds a row.
func (p *Paged[T]) Append(v T) {
	if p.rows>>pageShift == len(p.pages) {
		p.pages = append(p.pages, new([pageRows]T))
	}
	p.pages[p.rows>>pageShift][p.rows&(pageRows-1)] = v
	p.rows++
}

// At returns the place of a row below Len, which never moves.
func (p *Paged[T]) At(row int) *T { return &p.pages[row>>pageShift][row&(pageRows-1)] }
