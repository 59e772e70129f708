package spec

import (
	"cmp"
	"fmt"
	"strings"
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

	// NewProtocol is the group.protocol of KIP-848.
	NewProtocol   = "consumer"
	ReadCommitted = "read_committed"
	Latest        = "latest"

	Range             Assignor = "range"
	RoundRobin        Assignor = "round-robin"
	Sticky            Assignor = "sticky"
	CooperativeSticky Assignor = "cooperative-sticky"
)

// Group is one item of the `consumers` section: a consumer group and the application behind it.
type Group struct {
	Name          string         `yaml:"name" doc:"A label for the group, of letters, digits and hyphens. The default is group1, group2 and so on."`
	Count         int            `yaml:"count" default:"2" min:"1" max:"64" doc:"How many members the group has. Those beyond the number of partitions stay idle."`
	Client        drivers.Client `yaml:"client" doc:"The client library, as for producers."`
	Defaults      string         `yaml:"defaults" enum:"ordeal,library" doc:"With library, the client keeps its own defaults in place of config, and commits in its own way."`
	Membership    string         `yaml:"membership" default:"dynamic" enum:"dynamic,static,manual" doc:"How members get partitions: from the coordinator, from it under a fixed group.instance.id, or by dividing them up themselves."`
	Commit        string         `yaml:"commit" enum:"after-processing,before-processing,auto,in-sink,transactional,never" doc:"When and where offsets are stored. The default is after-processing, or auto if enable.auto.commit is true."`
	Processing    string         `yaml:"processing" default:"inline" enum:"inline,pool,keyed-pool" doc:"Who processes a record: the thread that polled it, any worker, or the worker that its entity belongs to."`
	Workers       int            `yaml:"workers" default:"4" min:"1" max:"64" doc:"How many workers each member's pool has."`
	Work          time.Duration  `yaml:"work" min:"0s" max:"1s" doc:"How long a record takes to process. A drain leaves this wait out."`
	SlowPartition *SlowPartition `yaml:"slow-partition" doc:"Make one partition run behind the others."`
	Sink          string         `yaml:"sink" default:"none" enum:"none,ledger,status" doc:"What processing does to the group's SQLite file: nothing, add to the entity's balance, or overwrite its status."`
	Deduplicate   bool           `yaml:"deduplicate" doc:"Have the sink drop a record whose id it has seen."`
	Unfenced      bool           `yaml:"unfenced" doc:"With commit: in-sink, do not check a record's offset against the stored one, so that a former owner can still write."`
	OnFailure     string         `yaml:"on-failure" default:"pause" enum:"pause,retry-topic,replay,skip" doc:"What follows a record that fails: pause its partition and try again, send it to a retry topic, pause and take a correction from a replay topic if it cannot be decoded, or drop it."`
	Input         string         `yaml:"input" doc:"The output of an earlier group that this one reads. The default is the producers' topic."`
	Output        string         `yaml:"output" doc:"A label for a topic to which processing writes one record for each that it reads."`
	AbortPercent  int            `yaml:"abort-percent" min:"0" max:"90" doc:"With commit: transactional, the share of transactions that are flushed, aborted on purpose and done again."`
	Rewind        *Rewind        `yaml:"rewind" doc:"Seek back once in every partition, on purpose."`
	Spared        bool           `yaml:"spared" doc:"Keep crashes, freezes, scaling and sink outages away from this group."`
	Config        ConsumerConfig `yaml:"config" doc:"Consumer settings, by Kafka's property names."`
}

// SlowPartition delays one partition of a group's input.
type SlowPartition struct {
	Partition int           `yaml:"partition" min:"0" max:"999" doc:"Which partition is slow."`
	Delay     time.Duration `yaml:"delay" default:"300ms" min:"1ms" max:"5s" doc:"How long its records wait between being polled and being processed."`
}

// Rewind is a deliberate seek.
type Rewind struct {
	At      time.Duration `yaml:"at" min:"1ms" doc:"When, from the start of the load. The default is half the duration."`
	Records int           `yaml:"records" default:"100" min:"1" doc:"How many offsets to go back in each partition."`
}

// ConsumerConfig lists the consumer properties that Ordeal honours.
type ConsumerConfig struct {
	Protocol            string   `yaml:"group.protocol" default:"classic" enum:"classic,consumer" doc:"The rebalance protocol. consumer is KIP-848."`
	Assignor            Assignor `yaml:"partition.assignment.strategy" enum:"range,round-robin,sticky,cooperative-sticky" doc:"The classic protocol's assignor, by this name or its Java class. The default is range."`
	RemoteAssignor      string   `yaml:"group.remote.assignor" enum:"uniform,range" doc:"The assignor of KIP-848. The default is uniform."`
	SessionTimeout      int      `yaml:"session.timeout.ms" min:"1000" max:"45000" doc:"How long a silent member of a classic group keeps its partitions. The default is 2000."`
	Heartbeat           int      `yaml:"heartbeat.interval.ms" min:"10" max:"15000" doc:"How often a member of a classic group sends a heartbeat. The default is 200."`
	MaxPollInterval     int      `yaml:"max.poll.interval.ms" min:"1000" max:"300000" doc:"How long a member may take over one poll's records before it leaves its group, and how long a rebalance waits for it. The default is 10000."`
	RebalanceTimeout    int      `yaml:"rebalance.timeout.ms" min:"1000" max:"300000" doc:"How long a rebalance waits for a member of sarama, kafka-go or franz-go@VERSION, which have no max.poll.interval.ms. The default is 10000."`
	MaxPollRecords      int      `yaml:"max.poll.records" default:"500" min:"1" max:"100000" doc:"The most records in one poll. A partition with as many unprocessed is paused."`
	Isolation           string   `yaml:"isolation.level" default:"read_committed" enum:"read_committed,read_uncommitted" doc:"Whether records of open and aborted transactions are hidden."`
	OffsetReset         string   `yaml:"auto.offset.reset" default:"earliest" enum:"earliest,latest" doc:"Where to start without a stored offset, or with one that is out of range."`
	AutoCommit          *bool    `yaml:"enable.auto.commit" doc:"Another way to write commit: auto."`
	AutoCommitInterval  int      `yaml:"auto.commit.interval.ms" default:"1000" min:"10" max:"600000" doc:"The period of commit: auto."`
	FetchMaxWait        int      `yaml:"fetch.max.wait.ms" default:"100" min:"10" max:"5000" doc:"How long a broker holds a fetch that has too little to return."`
	FetchMinBytes       int      `yaml:"fetch.min.bytes" default:"1" min:"1" max:"52428800" doc:"How much a broker waits for before it answers a fetch."`
	FetchMaxBytes       int      `yaml:"fetch.max.bytes" min:"1" max:"52428800" doc:"The most bytes in one fetch, beyond its first batch. The default is 52428800."`
	PartitionFetchBytes int      `yaml:"max.partition.fetch.bytes" default:"1048576" min:"1" max:"52428800" doc:"The most bytes of one partition in one fetch, beyond its first batch."`
	RequestTimeout      int      `yaml:"request.timeout.ms" min:"200" max:"600000" doc:"How long a request may go unanswered. The default is 3000."`
	RetryBackoff        int      `yaml:"retry.backoff.ms" default:"50" min:"1" max:"10000" doc:"The wait before a retry."`
	MetadataMaxAge      int      `yaml:"metadata.max.age.ms" default:"1000" min:"100" max:"30000" doc:"How often metadata is refreshed, and so how soon new partitions are read."`
}

// RejoinTimeout is how long a rebalance waits for a member, under whichever name its client has for that.
func (c ConsumerConfig) RejoinTimeout() time.Duration {
	return Millis(cmp.Or(c.MaxPollInterval, c.RebalanceTimeout))
}

// Assignor is a partition.assignment.strategy.
type Assignor string

// UnmarshalText accepts an assignor's short name or its Java class, in any letter case.
func (a *Assignor) UnmarshalText(text []byte) error {
	s := strings.ToLower(strings.TrimSpace(string(text)))
	s = strings.TrimSuffix(strings.TrimPrefix(s, "org.apache.kafka.clients.consumer."), "assignor")
	for _, known := range []Assignor{Range, RoundRobin, Sticky, CooperativeSticky} {
		if strings.ReplaceAll(s, "-", "") == strings.ReplaceAll(string(known), "-", "") {
			*a = known
			return nil
		}
	}
	return fmt.Errorf("%q is not an assignor: write one of range, round-robin, sticky and cooperative-sticky", text)
}

// ID is the group's id in a run whose main topic is run.
func (g Group) ID(run string) string { return run + "-" + g.Name }

// InputTopic is the topic whose records the group owes.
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
