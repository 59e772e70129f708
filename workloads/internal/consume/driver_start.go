package consume

// Reading counts the partitions in which one of the group's drivers has a position, as their requests show.
func (g *Group) Reading() int {
	partitions := map[int32]bool{}
	for _, s := range g.currentSlots() {
		m := s.current.Load()
		if m == nil {
			continue
		}
		if c, driven := m.client.(*driverClient); driven {
			for _, p := range c.wire.Reading() {
				partitions[p] = true
			}
		}
	}
	return len(partitions)
}
