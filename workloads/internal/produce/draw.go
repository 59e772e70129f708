package produce

import "github.com/ordeal-harness/ordeal/workloads/internal/spec"

// Draw returns what draws the entity and the amount of each next record, as a single producer would.
func Draw(p spec.Producers, seed int64) func() (entity uint32, amount int8) {
	p.Count = 1
	return newSource(p, seed, 0, nil).next
}
