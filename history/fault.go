package history

import (
	"slices"
	"time"
)

// Fault is one planned fault, which may fire many times.
type Fault struct {
	// Kind is a key of Header.FaultKinds.
	Kind string `json:"kind"`
	// Target is the target as the scenario gives it, such as "leader" or TargetAll.
	Target string `json:"target,omitempty"`
	// For is how long each firing is to last, and Skew how far it sets a clock ahead.
	For  time.Duration `json:"for,omitempty"`
	Skew time.Duration `json:"skew,omitempty"`
	// Config holds the broker settings that it changes.
	Config map[string]string `json:"config,omitempty"`
	// LeftOut says why an optional fault was not tried on this cluster.
	LeftOut string `json:"left_out,omitempty"`
}

// TargetAll is the target of a fault that hits every broker at once.
const TargetAll = "all"

// TargetRack begins the target of a fault that hits the nodes of a rack. The rack's name follows.
const TargetRack = "rack:"

// FaultKind is what the checker and the reports know of one kind of fault. They never test its name.
type FaultKind struct {
	Traits []Trait `json:"traits,omitempty"`
	// Effect completes "the broker was ...", as "killed" does. It is empty for a fault that cannot
	// cost a broker its leadership.
	Effect string `json:"effect,omitempty"`
}

// Has says whether the kind has a trait.
func (k FaultKind) Has(t Trait) bool { return slices.Contains(k.Traits, t) }

// Trait is a property of a fault that a verdict or a cause depends on.
type Trait string

// The traits.
const (
	// Mixes says that each firing is a fault of another kind. Most of those must meet a record.
	Mixes Trait = "mixes"
	// AddsPartitions says that keys may move, for good. A pass needs a record in a new partition.
	AddsPartitions Trait = "adds-partitions"
	// CrashesClients says that a Crash during a firing was intended, and so is no incident.
	CrashesClients Trait = "crashes-clients"
	// FreezesConsumer says that a consumer may lose its partitions and then carry on.
	FreezesConsumer Trait = "freezes-consumer"
	// FailsProcessing says that consumers fail to process some records.
	FailsProcessing Trait = "fails-processing"
	// DropsAcks says that a broker's answer to a request that it carried out is lost.
	DropsAcks Trait = "drops-acks"
	// LosesUnflushed says that a broker loses the writes that it has not flushed to disk.
	LosesUnflushed Trait = "loses-unflushed"
	// WipesDisk says that a broker loses all its data.
	WipesDisk Trait = "wipes-disk"
	// StopsNodes says that its targets stop serving, or lose touch with the others, for a time.
	StopsNodes Trait = "stops-nodes"
	// StopsConsumers says that some partition may have no consumer for as long as a firing lasts.
	StopsConsumers Trait = "stops-consumers"
	// SkewsClock says that a broker's clock is wrong, so that its records may seem older than they are.
	SkewsClock Trait = "skews-clock"
	// TrimsLog says that records are deleted from the start of a log.
	TrimsLog Trait = "trims-log"
	// RecreatesTopic says that the topic is deleted and created again.
	RecreatesTopic Trait = "recreates-topic"
	// DeletesOffsets says that a group's committed offsets are deleted.
	DeletesOffsets Trait = "deletes-offsets"
)

// FencedWhileFrozen is the Text of a Crash that a freeze led to: the member's transaction ended without it.
const FencedWhileFrozen = "fenced-while-frozen"
