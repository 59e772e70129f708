package column

// Bits is a set of rows.
type Bits []uint64

// NewBits returns an empty set of the rows below rows.
func NewBits(rows int) Bits { return make(Bits, (rows+63)/64) }

// Has reports whether row is in the set.
func (b Bits) Has(row int) bool { return b[row>>6]&(1<<(row&63)) != 0 }

// HasAll reports whether the set has every row of another of the same size.
func (b Bits) HasAll(other Bits) bool {
	for i, word := range other {
		if word&^b[i] != 0 {
			return false
		}
	}
	return true
}

// AddAll puts in the rows of another set of the same size.
func (b Bits) AddAll(other Bits) {
	for i, word := range other {
		b[i] |= word
	}
}

// Add puts row in the set, and reports whether it is new there.
func (b Bits) Add(row int) bool {
	word := &b[row>>6]
	bit := uint64(1) << (row & 63)
	fresh := *word&bit == 0
	*word |= bit
	return fresh
}
