package column

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	blockShift = 8
	blockRows  = 1 << blockShift
	// padding lets the last value of a block be loaded as a whole word.
	padding  = 8
	maxArena = 64 << 10
)

// Packed is a column that is only appended to. Each block of rows is stored as distances from its
// smallest value, in as few bits as the largest distance needs. So cost follows how much
// neighbours differ, not how large they are, and a column of one value is nearly free.
// The zero value is empty.
type Packed struct {
	rows   int
	blocks []block
	arena  []byte
	tail   [blockRows]int64
}

type block struct {
	data  []byte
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

// Add is Append for an int.
func (p *Packed) Add(v int) { p.Append(int64(v)) }

// At returns the value of a row below Len.
func (p *Packed) At(row int) int64 {
	if row>>blockShift >= len(p.blocks) {
		return p.tail[uint8(row)]
	}
	b := &p.blocks[row>>blockShift]
	bit := uint(uint8(row)) * b.width
	return b.base + int64(binary.LittleEndian.Uint64(b.data[bit>>3:])>>(bit&7)&b.mask)
}

// Int is At for a value that fits an int.
func (p *Packed) Int(row int) int { return int(p.At(row)) }

func (p *Packed) pack() {
	// Two of each, so that a comparison does not wait for the last.
	low := p.tail[0]
	high := p.tail[0]
	low2 := p.tail[1]
	high2 := p.tail[1]
	for i := 0; i < blockRows-1; i += 2 {
		a := p.tail[i]
		b := p.tail[i+1]
		low = min(low, a)
		high = max(high, a)
		low2 = min(low2, b)
		high2 = max(high2, b)
	}
	low = min(low, low2)
	high = max(high, high2)
	width := uint(bits.Len64(uint64(high - low)))
	if width > 56 {
		width = 64 // a wider value that starts inside a byte would not fit one load
	}
	size := int(width) * blockRows / 8
	if len(p.arena) < size+padding {
		p.arena = make([]byte, min(maxArena, (len(p.blocks)+1)*size)+padding)
	}
	data := p.arena[:size+padding]
	p.arena = p.arena[size:]
	if width > 0 {
		var word uint64
		var filled, at uint
		for _, v := range &p.tail {
			distance := uint64(v - low)
			word |= distance << (filled & 63)
			filled += width
			if filled >= 64 {
				binary.LittleEndian.PutUint64(data[at:], word)
				at += 8
				filled = filled - 64
				word = distance >> (width - filled)
			}
		}
	}
	if len(p.blocks) == cap(p.blocks) {
		// Doubling leaves less garbage than append's growth by a quarter.
		p.blocks = append(make([]block, 0, 2*len(p.blocks)+4), p.blocks...)
	}
	p.blocks = append(p.blocks, block{data, low, width, ^(math.MaxUint64 << width)})
}
