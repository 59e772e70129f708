package history

import "time"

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
	// Rerun holds the flags with which `ordeal run` repeats the plan, given the same scenario.
	Rerun []string `json:"rerun,omitempty"`
	// Groups are the consumer groups that must process every record of their topics.
	Groups []Group `json:"groups,omitempty"`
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
}
