package produce

import "github.com/twmb/franz-go/pkg/kgo"

// partitionBits is the room that a packed Write has for its partition.
const partitionBits = 20

// Write is an acknowledged record, or none if its ID is zero.
type Write struct {
	ID        uint64
	Partition int32
}

// Latest returns the entity's record that was acknowledged last, of those whose partition is known.
func (all *Producers) Latest(entity int) Write {
	packed := all.latest[entity].Load()
	return Write{ID: packed >> partitionBits, Partition: int32(packed & (1<<partitionBits - 1))}
}

func (all *Producers) noteWrite(r *kgo.Record, id uint64) {
	if r.Partition >= 0 {
		all.latest[all.env.EntityOf(r)].Store(id<<partitionBits | uint64(r.Partition))
	}
}
