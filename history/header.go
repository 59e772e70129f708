package history

import (
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/racks"
)

// Header opens a history. It holds all that a verdict depends on besides the events.
type Header struct {
	// Version is the format version that the history was written in. A Writer sets it.
	Version int `json:"version"`
	// Origin names the format that the history was imported from. It is empty for Ordeal's own.
	Origin   string    `json:"origin,omitempty"`
	Scenario string    `json:"scenario,omitempty"`
	Seed     int64     `json:"seed"`
	Started  time.Time `json:"started,omitzero"`
	Cluster  Cluster   `json:"cluster"`
	Claim    Claim     `json:"claim"`
	// Racks says which nodes are in each rack, if Ordeal spread the cluster over some.
	Racks racks.Layout `json:"racks,omitempty"`
	// Rerun holds the flags with which `ordeal run` repeats the plan, given the same scenario.
	Rerun []string `json:"rerun,omitempty"`
	// Groups are the consumer groups that must process every record of their topics.
	Groups []Group `json:"groups,omitempty"`
	// Compacted names the topics from which Kafka removes a record once its partition has a later one of its key.
	Compacted []string `json:"compacted,omitempty"`
	// OnlyCompacted names those of them from which nothing else removes records. Their logs' starts excuse no loss.
	OnlyCompacted []string `json:"only_compacted,omitempty"`
	// Faults are the planned faults. Each must land, unless it was left out.
	Faults []Fault `json:"faults,omitempty"`
	// FaultKinds describes each kind of fault that may fire, by name. One that is missing has no traits.
	FaultKinds map[string]FaultKind `json:"fault_kinds,omitempty"`
	// Settings holds the run's settings by scope and then by Kafka property or scenario key, wherever
	// they were set or differ from Kafka's default.
	Settings map[string]map[string]string `json:"settings,omitempty"`
	// Scopes says whose settings each scope holds. A scope that is named after its Role needs no entry.
	Scopes map[string]Scope `json:"scopes,omitempty"`
}

// The origins of imported histories. The package's comment says what each can show.
const (
	// OriginJepsen is a history of Jepsen's or Maelstrom's Kafka workload.
	OriginJepsen = "jepsen"
	// OriginVerifiable is the output of Kafka's VerifiableProducer and VerifiableConsumer.
	OriginVerifiable = "verifiable"
)

// Cluster describes the cluster that a run used.
type Cluster struct {
	// Kind is the back end's name, or "imported". It is only for display: ask the fields below.
	Kind  string `json:"kind"`
	Kafka string `json:"kafka,omitempty"`
	Image string `json:"image,omitempty"`
	// Driven says that Ordeal itself ran the workload, so that the seed and the timings mean something.
	// Without it nothing is known of the cluster, and the fields below are false.
	Driven bool `json:"driven,omitempty"`
	// Replicates says that each replica has a log of its own, so that a failover can lose a write.
	Replicates bool `json:"replicates,omitempty"`
	// Shared says that the cluster is the user's, who must give its address to repeat the run.
	Shared bool `json:"shared,omitempty"`
}

// Claim is the guarantee under test.
type Claim struct {
	// Delivery is AtMostOnce, AtLeastOnce or ExactlyOnce.
	Delivery string `json:"delivery"`
	// Order is NoOrder, PartitionOrder, KeyOrder or TotalOrder.
	Order string `json:"order"`
	// Allow and Forbid name anomaly kinds, and overrule Delivery and Order for those.
	Allow  []string `json:"allow,omitempty"`
	Forbid []string `json:"forbid,omitempty"`
	// MaxUnavailable bounds the seconds for which a partition with a waiting send acknowledges none, and MaxLatency the
	// 99th percentile from a send being due to its answer. 0 is no bound.
	MaxUnavailable float64 `json:"max_unavailable,omitempty"`
	MaxLatency     float64 `json:"max_latency,omitempty"`
}

// The delivery guarantees that can be claimed.
const (
	AtMostOnce  = "at-most-once"
	AtLeastOnce = "at-least-once"
	ExactlyOnce = "exactly-once"
)

// The order guarantees that can be claimed, weakest first.
const (
	NoOrder        = "none"
	PartitionOrder = "partition"
	KeyOrder       = "key"
	TotalOrder     = "total"
)

// Group is a consumer group that processes records.
type Group struct {
	Name   string   `json:"name"`
	Topics []string `json:"topics"`
	// Sink is where effects go: "ledger" (adds each Value), "status" (keeps the last Value), or
	// empty for effects that leave no state.
	Sink string `json:"sink,omitempty"`
	// Deduplicates says that the sink drops a record whose ID it has seen.
	Deduplicates bool `json:"deduplicates,omitempty"`
	// Output, if set, is the only topic in which the group's work shows. The group has no polls, and
	// each Process has the partition and offset of an output and the ID of its input.
	Output string `json:"output,omitempty"`
	// Scope is the key in Header.Settings of its consumers' settings, if it has any.
	Scope string `json:"scope,omitempty"`
	// StartAt is how many seconds into the load its members start. It owes no progress before that.
	StartAt float64 `json:"start_at,omitempty"`
	// Effect is set if the group stands for one of the effects of the user's service. Each effect is a group of its
	// own, since each must be had once.
	Effect *Effect `json:"effect,omitempty"`
}

// Effect describes one entry of a service's `effects`.
type Effect struct {
	// Stage is the name of the service's stage, if it has one.
	Stage string `json:"stage,omitempty"`
	// Group is the stage's consumer group in Kafka, and Input is the topic that it reads. If Input is the Output of
	// another Group, the stage owes only what that one passed on.
	Group string `json:"group"`
	Input string `json:"input"`
	// Kind is the sort of source, such as "topic" or "sql". Source is for display: "topic totals".
	Kind   string `json:"kind"`
	Source string `json:"source"`
	// When and Check are the scenario's expressions, for display. Exempt and Output events have their results.
	When  string `json:"when,omitempty"`
	Check string `json:"check,omitempty"`
	// Instead says that no record is owed here, and that one which lands here is owed nowhere else in its stage.
	Instead bool `json:"instead,omitempty"`
	// State is StateSum, StateCount or StateLast for an effect that is known only by each key's final value. Its
	// group has State events, and no Process.
	State string `json:"state,omitempty"`
	// Calls says that the group's Output is no topic, but the calls that Ordeal received. Offsets count them.
	Calls bool `json:"calls,omitempty"`
}

// What an Effect's State holds for each key.
const (
	// StateSum is the sum of its records' amounts.
	StateSum = "sum"
	// StateCount is the number of its records.
	StateCount = "count"
	// StateLast is the amount of its last record.
	StateLast = "last"
)
