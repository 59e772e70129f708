package produce

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// newPartitioner returns the partitioner of that name. The hashes spread records without a key by batch.
func newPartitioner(name, payload string) kgo.Partitioner {
	custom := func(rule func(record.Record) int) kgo.Partitioner {
		return kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
			return func(r *kgo.Record, count int) int { return rule(record.Get(record.Body(r))) % count }
		})
	}
	switch name {
	case "round-robin":
		return kgo.RoundRobinPartitioner()
	case "sticky":
		return kgo.StickyPartitioner()
	case "by-entity":
		return custom(func(r record.Record) int { return int(r.Entity) })
	case "by-type":
		return custom(func(r record.Record) int {
			switch {
			case payload == spec.Statuses:
				return int(r.Value) - 1
			case r.Value < 0:
				return 1
			}
			return 0
		})
	}
	return partitioners.New(name)
}
