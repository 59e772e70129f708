package column

import "hash/maphash"

// denseSlack is how far from the others an identifier may lie and still be looked up directly.
const denseSlack = 1 << 10

// Index numbers 64-bit identifiers in the order in which they are added. While they count up
// by one, they need no table. Others that are close together, however large, are looked up in an array; the
// rest in a hash table.
// The zero value is empty.
type Index struct {
	// The first counted rows have the identifiers from start. ids holds those of the rest.
	start, counted uint64
	ids            Packed
	// first is the identifier at the beginning of dense.
	first uint64
	// dense and table hold a row plus one, or zero.
	dense  Paged[int32]
	table  []int32
	hashed int
	seed   maphash.Seed
}

// Len returns the number of identifiers.
func (x *Index) Len() int { return int(x.counted) + x.ids.Len() }

// ID returns the identifier of a row.
func (x *Index) ID(row int) uint64 {
	if uint64(row) < x.counted {
		return x.start + uint64(row)
	}
	return uint64(x.ids.At(row - int(x.counted)))
}

// Find returns an identifier's row, or -1.
func (x *Index) Find(id uint64) int {
	if id-x.start < x.counted {
		return int(id - x.start)
	}
	return x.lookUp(id)
}

func (x *Index) lookUp(id uint64) int {
	if at := id - x.first; at < uint64(x.dense.Len()) {
		if row := *x.dense.At(int(at)); row != 0 {
			return int(row) - 1
		}
	}
	if x.hashed == 0 {
		return -1
	}
	return int(*x.slot(id)) - 1
}

// Add gives the next row to an identifier that has none, and returns it.
func (x *Index) Add(id uint64) int {
	row := x.Len()
	if row == 0 {
		x.start = id
	}
	if x.ids.Len() == 0 {
		if id == x.start+x.counted {
			x.counted++
			return row
		}
		x.first = x.start + x.counted - min(x.start+x.counted, denseSlack/2)
	}
	x.ids.Append(int64(id))
	if at := id - x.first; at < 4*uint64(row)+denseSlack {
		for x.dense.Len() <= int(at) {
			x.dense.Append(0)
		}
		*x.dense.At(int(at)) = int32(row + 1)
		return row
	}
	x.hashed++
	if 3*x.hashed > 2*len(x.table) {
		x.grow()
	}
	*x.slot(id) = int32(row + 1)
	return row
}

// Seal frees all but what ID and Len need.
func (x *Index) Seal() {
	x.dense = Paged[int32]{}
	x.table = nil
	x.hashed = 0
}

func (x *Index) slot(id uint64) *int32 {
	mask := uint64(len(x.table) - 1)
	for at := maphash.Comparable(x.seed, id); ; at++ {
		if slot := &x.table[at&mask]; *slot == 0 || x.ID(int(*slot)-1) == id {
			return slot
		}
	}
}

func (x *Index) grow() {
	old := x.table
	if old == nil {
		x.seed = maphash.MakeSeed()
	}
	x.table = make([]int32, max(64, 2*len(old)))
	for _, row := range old {
		if row != 0 {
			*x.slot(x.ID(int(row) - 1)) = row
		}
	}
}
