package column

import (
	"iter"
	"maps"
)

const cacheBits = 12

// Cached is a map that answers for a recent key without hashing it in full. Finding a key counts as
// writing. The zero value is empty.
type Cached[V any] struct {
	all    map[uint64]*V
	recent [1 << cacheBits]struct {
		key   uint64
		value *V
	}
}

// Find returns a key's value, which never moves, and whether this call has added it as the zero V.
func (c *Cached[V]) Find(key uint64) (value *V, added bool) {
	const goldenRatio = 0x9e3779b97f4a7c15
	slot := &c.recent[key*goldenRatio>>(64-cacheBits)]
	if slot.key == key && slot.value != nil {
		return slot.value, false
	}
	value = c.all[key]
	added = value == nil
	if added {
		value = new(V)
		if c.all == nil {
			c.all = map[uint64]*V{}
		}
		c.all[key] = value
	}
	slot.key = key
	slot.value = value
	return value, added
}

// Values yields the values in no order.
func (c *Cached[V]) Values() iter.Seq[*V] { return maps.Values(c.all) }
