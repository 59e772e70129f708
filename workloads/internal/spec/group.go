package spec

import (
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
)

// Values of a group's keys that other packages act on.
const (
	AfterProcessing  = "after-processing"
	BeforeProcessing = "before-processing"
	Auto             = "auto"
	InSink           = "in-sink"
	Transactional    = "transactional"
	Never            = "never"

	Static = "static"
	Manual = "manual"

	Inline    = "inline"
	KeyedPool = "keyed-pool"

	Ledger = "ledger"
	Status = "status"

	Pause      = "pause"
	RetryTopic = "retry-topic"
	Replay     = "replay"
	Skip       = "skip"
	Release    = "release"

	// Share is the group-type of KIP-932.
	Share = "share"
)

// Group is one item of the `consumers` section: a consumer group and the application behind it.
type Group struct {
	Name   string         `yaml:"name"`
	Count  int            `yaml:"count" default:"2" min:"1" max:"64"`
	Client drivers.Client `yaml:"client"`
	// Defaults says whose defaults the client runs with: Ordeal's, or its library's.
	Defaults   string `yaml:"defaults" enum:"ordeal,library"`
	GroupType  string `yaml:"group-type" enum:"consumer,share"`
	Membership string `yaml:"membership" default:"dynamic" enum:"dynamic,static,manual"`

	Commit     string `yaml:"commit" enum:"after-processing,before-processing,auto,in-sink,transactional,never"`
	Processing string `yaml:"processing" default:"inline" enum:"inline,pool,keyed-pool"`
	Workers    int    `yaml:"workers" default:"4" min:"1" max:"64"`

	// Work is how long a record takes to process.
	Work          time.Duration  `yaml:"work" min:"0s" max:"1s"`
	SlowPartition *SlowPartition `yaml:"slow-partition"`

	Sink        string `yaml:"sink" default:"none" enum:"none,ledger,status"`
	Deduplicate bool   `yaml:"deduplicate"`
	// Unfenced lets a partition's former owner still write to a sink that holds the offsets.
	Unfenced  bool   `yaml:"unfenced"`
	OnFailure string `yaml:"on-failure" default:"pause" enum:"pause,retry-topic,replay,skip,release"`

	// Input is the Output of an earlier group, or empty for the producers' topic.
	Input string `yaml:"input"`
	// Output labels a topic to which the group writes one record for each that it reads.
	Output string `yaml:"output"`
	// AbortPercent is the share of transactions that are aborted on purpose, and then done again.
	AbortPercent int     `yaml:"abort-percent" min:"0" max:"90"`
	Rewind       *Rewind `yaml:"rewind"`
	// StoredOffsets gives it offset 0 in every partition before it starts, as if it had run before.
	StoredOffsets bool `yaml:"stored-offsets"`
	// StartAt is when its members start, from the start of the load.
	StartAt time.Duration `yaml:"start-at" min:"1ms"`
	// Spared keeps crashes, freezes, scaling and sink outages away from the group.
	Spared bool           `yaml:"spared"`
	Config ConsumerConfig `yaml:"config"`
}

// SlowPartition makes the records of one partition wait between being polled and being processed.
type SlowPartition struct {
	Partition int           `yaml:"partition" min:"0" max:"999"`
	Delay     time.Duration `yaml:"delay" default:"300ms" min:"1ms" max:"5s"`
}

// Rewind is a deliberate seek back by Records in each partition. An At of zero means half the duration.
type Rewind struct {
	At      time.Duration `yaml:"at" min:"1ms"`
	Records int           `yaml:"records" default:"100" min:"1"`
}

// ID is the group's id in a run whose main topic is run.
func (g Group) ID(run string) string { return run + "-" + g.Name }

// InputTopic is the topic whose records the group must process.
func (g Group) InputTopic(run string) string {
	if g.Input == "" {
		return run
	}
	return run + "." + g.Input
}

// OutputTopic is the topic that the group writes to: its output, its retry topic, or "".
func (g Group) OutputTopic(run string) string {
	switch {
	case g.Output != "":
		return run + "." + g.Output
	case g.OnFailure == RetryTopic:
		return run + "." + g.Name + ".retry"
	}
	return ""
}

// Topics are those that the group subscribes to.
func (g Group) Topics(run string) []string {
	if g.OnFailure == RetryTopic {
		return []string{g.InputTopic(run), g.OutputTopic(run)}
	}
	return []string{g.InputTopic(run)}
}

// Replays says whether the group takes corrections from the replay topic. Only the producers'
// topic can hold a record that needs one.
func (g Group) Replays() bool { return g.OnFailure == Replay && g.Input == "" }

// ReplayTopic is where the corrections of a run are published.
func ReplayTopic(run string) string { return run + "-replay" }

// CommitsToKafka says whether the group stores offsets with its coordinator.
func (g Group) CommitsToKafka() bool { return g.Commit != InSink && g.Commit != Never && !g.Shares() }
