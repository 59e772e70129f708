package main

import (
	"fmt"
	"path/filepath"
)

// growth is something that a history can have many of. The records grow with it, so a check whose time
// is linear takes ten times as long for ten times as many, or less.
type growth struct {
	name  string
	few   int
	shape func(count int) shape
}

func growths() []growth {
	return []growth{
		{"topics", 1000, func(count int) shape {
			return shape{records: 20 * count, topics: count, partitions: 3, keys: 3 * count, clients: 4, groups: 1}
		}},
		{"partitions", 3000, func(count int) shape {
			return shape{records: 20 * count, topics: 1, partitions: count, keys: count, clients: 4, groups: 1}
		}},
		{"keys", 50_000, func(count int) shape {
			return shape{records: 2 * count, topics: 1, partitions: 12, keys: count, clients: 4, groups: 1}
		}},
		{"clients", 200, func(count int) shape {
			return shape{
				records: turnRecords * count, topics: 1, partitions: 2000, keys: 2000, clients: count, groups: 1,
			}
		}},
		{"groups", 25, func(count int) shape { // each reads every record, so those stay as many
			return shape{records: 10_000, topics: 1, partitions: 12, keys: 1000, clients: 4, groups: count}
		}},
		{"faults", 2000, func(count int) shape {
			return shape{
				records: 50 * count, topics: 1, partitions: 12, keys: 1000, clients: 4, groups: 1, faults: count,
			}
		}},
	}
}

func (b *bench) checkGrowth() error {
	for _, g := range growths() {
		var commands [][]string
		for _, count := range []int{g.few, 10 * g.few} {
			path := filepath.Join(b.dir, fmt.Sprintf("%d-%s.ordeal", count, g.name))
			if err := writeNative(path, g.shape(count)); err != nil {
				return err
			}
			commands = append(commands, []string{b.ordeal, "check", path})
		}
		costs, err := measure(5, commands...)
		if err != nil {
			return err
		}
		fmt.Printf("check %d %s: %.2f s, which is %.1f times as long as %d\n",
			10*g.few, g.name, costs[1].seconds, costs[1].seconds/costs[0].seconds, g.few)
	}
	return nil
}
