package workloads

import (
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/capacity"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Size is how much of a machine a workload takes, and so what may run beside it.
type Size int

// The sizes.
const (
	// Light takes a small part of a core.
	Light Size = iota
	// Busy may keep a core or two at work.
	Busy
	// Large may take all cores or most of the memory.
	Large
)

// The most that a Light workload has. Its records and bytes are those of all topics, for a second.
const (
	lightRecords    = 10_000
	lightBytes      = 1 << 20
	lightClients    = 16
	lightPartitions = 32
)

// Size returns that of the workload, on topics with so many partitions.
func (c Config) Size(duration time.Duration, partitions int) Size {
	producers, groups := c.resolved()
	topics := len(c.Topics("any"))
	rate, recordSize := producers.Rate(), producers.Shared().RecordSize
	perSecond := float64(rate) * float64(topics)
	if rate == spec.Unlimited || !capacity.IsSmall(perSecond*duration.Seconds(), recordSize) {
		return Large
	}
	clients := producers.Count()
	for _, g := range groups {
		clients += g.Count
	}
	// Each client of a driver is a process, and may be a JVM.
	hasDrivers := len(c.DriverUses()) > 0
	isHeavy := perSecond > lightRecords || perSecond*float64(recordSize) > lightBytes
	if hasDrivers || isHeavy || clients > lightClients || topics*partitions > lightPartitions {
		return Busy
	}
	return Light
}

// RunsAtOnce returns how many workloads that are not Large this process has the memory and the open files for, from 1
// up to wanted.
func RunsAtOnce(wanted int) int { return capacity.SmallRuns(wanted) }
