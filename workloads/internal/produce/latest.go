package produce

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

func (all *Producers) noteWrite(s *send) {
	if s.record.Partition >= 0 {
		all.latest[s.entity].Store(s.id<<partitionBits | uint64(s.record.Partition))
	}
}
