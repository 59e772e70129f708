package history

import "time"

// Header opens a history. It holds all that a verdict depends on besides the events.
type Header struct {
	// Version is the format's version. A writer sets it.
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
	// Groups are the consumer groups that owe every record of their topics.
	Groups []Group `json:"groups,omitempty"`
	// Faults are the planned faults. Each must land, unless it was left out.
	Faults []Fault `json:"faults,omitempty"`
	// Settings are the run's settings by scope ("broker", "topic", "producer", "consumer") and
	// Kafka's property name, wherever they were set or differ from Kafka's default.
	Settings map[string]map[string]string `json:"settings,omitempty"`
}

// The origins of imported histories. The package's comment says what each can show.
const (
	// OriginJepsen is a history of Jepsen's or Maelstrom's Kafka workload.
	OriginJepsen = "jepsen"
	// OriginVerifiable is the output of Kafka's VerifiableProducer and VerifiableConsumer.
	OriginVerifiable = "verifiable"
)

// Cluster says what a run ran on.
type Cluster struct {
	// Kind is "docker", "embedded" or "external", or "imported" where another tool recorded the history.
	Kind  string `json:"kind"`
	Kafka string `json:"kafka,omitempty"`
	Image string `json:"image,omitempty"`
}

// Claim is the promise on trial.
type Claim struct {
	// Delivery is "at-most-once", "at-least-once" or "exactly-once".
	Delivery string `json:"delivery"`
	// Order is "none", "partition", "key" or "total".
	Order string `json:"order"`
	// Allow and Forbid name anomaly kinds, and overrule Delivery and Order for those.
	Allow  []string `json:"allow,omitempty"`
	Forbid []string `json:"forbid,omitempty"`
}

// Group is a consumer group that processes records.
type Group struct {
	Name   string   `json:"name"`
	Topics []string `json:"topics"`
	// Sink is where effects go: "ledger" (adds each Value), "status" (keeps the last Value), or
	// empty for effects that leave no state.
	Sink string `json:"sink,omitempty"`
	// Deduplicates says that the sink drops a record whose ID it has seen.
	Deduplicates bool `json:"deduplicates,omitempty"`
	// Output, if set, is the topic in which alone the group's work shows. The group has no polls, and
	// each Process has the place of an output and the ID of its input.
	Output string `json:"output,omitempty"`
}

// Fault is one planned fault, which may fire many times.
type Fault struct {
	Kind   string `json:"kind"`
	Target string `json:"target,omitempty"`
	// LeftOut says why an optional fault was not tried on this cluster.
	LeftOut string `json:"left_out,omitempty"`
}
