package column

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	blockShift = 8
	blockRows  = 1 << blockShift
	// maxBlockBytes is the size of a block of whole words.
	maxBlockBytes = 8 * blockRows
	// padding lets the last value of a block be loaded as a whole word.
	padding  = 8
	maxArena = 256 << 10
)

// Packed is a column that is only appended to. Each block of rows is stored as distances from its
// smallest value, in about as few bits as the largest distance needs. So cost follows how much
// neighbours differ, not how large they are, and a column of one value is nearly free.
// The zero value is empty.
type Packed struct {
	rows   int
	blocks []block
	arena  []byte
	tail   [blockRows]int64
}

// window begins at a block's bytes, and goes on into those of later blocks. Its fixed size spares
// each read a check of bounds.
type window = [maxBlockBytes + padding]byte

type block struct {
	data  *window
	base  int64
	width uint
	mask  uint64
}

// Len returns the number of rows.
func (p *Packed) Len() int { return p.rows }

// Append adds a row.
func (p *Packed) Append(v int64) {
	p.tail[uint8(p.rows)] = v
	p.rows++
	if uint8(p.rows) == 0 {
		p.pack()
	}
}

// Set gives the value of the row that a Table's column has under way.
func (p *Packed) Set(row int, v int64) { p.tail[uint8(row)] = v }

// At returns the value of a row below Len.
func (p *Packed) At(row int) int64 {
	if row>>blockShift >= len(p.blocks) {
		return p.tail[uint8(row)]
	}
	b := &p.blocks[row>>blockShift]
	bit := uint(uint8(row)) * b.width
	return b.base + int64(binary.LittleEndian.Uint64(b.data[bit>>3%maxBlockBytes:])>>(bit&7)&b.mask)
}

// Int is At for a value that fits an int.
func (p *Packed) Int(row int) int { return int(p.At(row)) }

func (p *Packed) pack() {
	base, width := measure(&p.tail)
	width = roundWidth(width)
	size := int(width) * blockRows / 8
	if len(p.arena) < len(window{}) {
		p.arena = make([]byte, min(maxArena, len(p.blocks)*size+2*len(window{})))
	}
	data := (*window)(p.arena)
	p.arena = p.arena[size:]
	store(data, &p.tail, base, width)
	if len(p.blocks) == cap(p.blocks) {
		// Doubling leaves less garbage than append's growth by a quarter.
		p.blocks = append(make([]block, 0, 2*len(p.blocks)+4), p.blocks...)
	}
	p.blocks = append(p.blocks, block{data, base, width, ^(math.MaxUint64 << width)})
}

// measure returns the smallest value, and the bits that the largest distance from it needs.
func measure(values *[blockRows]int64) (base int64, width uint) {
	// Most columns are constant or rise, which is quicker to confirm than the smallest value is to find.
	base = values[0]
	if *(*[blockRows - 1]int64)(values[1:]) == *(*[blockRows - 1]int64)(values[:]) {
		return base, 0
	}
	distances := int64(0)
	for i := 0; i <= blockRows-4 && distances >= 0; i += 4 {
		distances |= (values[i] - base) | (values[i+1] - base) | (values[i+2] - base) | (values[i+3] - base)
	}
	if distances < 0 {
		high := base
		for i := 0; i <= blockRows-4; i += 4 {
			base = min(base, min(min(values[i], values[i+1]), min(values[i+2], values[i+3])))
			high = max(high, max(max(values[i], values[i+1]), max(values[i+2], values[i+3])))
		}
		distances = high - base
	}
	return base, uint(bits.Len64(uint64(distances)))
}

// roundWidth rounds up to a width at which four values, two or one fill whole bytes of a word.
func roundWidth(width uint) uint {
	switch {
	case width <= 16:
		return (width + 1) &^ 1
	case width <= 32:
		return (width + 3) &^ 3
	}
	return (width + 7) &^ 7
}

// store writes the distances from base, a word at a time. Each word overwrites the unused end of the last.
func store(data *window, values *[blockRows]int64, base int64, width uint) {
	put := func(row int, word int64) {
		binary.LittleEndian.PutUint64(data[uint(row)*width>>3%maxBlockBytes:], uint64(word))
	}
	shift := width & 63
	switch {
	case width == 0:
	case width <= 16:
		bases := ((base<<shift+base)<<shift+base)<<shift + base
		for i := 0; i <= blockRows-4; i += 4 {
			put(i, ((values[i+3]<<shift+values[i+2])<<shift+values[i+1])<<shift+values[i]-bases)
		}
	case width <= 32:
		bases := base<<shift + base
		for i := 0; i <= blockRows-2; i += 2 {
			put(i, values[i+1]<<shift+values[i]-bases)
		}
	default:
		for i, value := range values {
			put(i, value-base)
		}
	}
}
