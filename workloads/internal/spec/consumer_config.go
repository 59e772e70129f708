package spec

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Values of the consumer properties that other packages act on.
const (
	// NewProtocol is the group.protocol of KIP-848.
	NewProtocol   = "consumer"
	ReadCommitted = "read_committed"
	Latest        = "latest"

	Range             Assignor = "range"
	RoundRobin        Assignor = "round-robin"
	Sticky            Assignor = "sticky"
	CooperativeSticky Assignor = "cooperative-sticky"
)

// ConsumerConfig lists the consumer properties that Ordeal honours. Times are in milliseconds.
type ConsumerConfig struct {
	Protocol string `yaml:"group.protocol" default:"classic" enum:"classic,consumer"`

	Assignor Assignor `yaml:"partition.assignment.strategy" enum:"range,round-robin,sticky,cooperative-sticky"`

	RemoteAssignor  string `yaml:"group.remote.assignor" enum:"uniform,range"`
	SessionTimeout  int    `yaml:"session.timeout.ms" min:"1000" max:"45000"`
	Heartbeat       int    `yaml:"heartbeat.interval.ms" min:"10" max:"15000"`
	MaxPollInterval int    `yaml:"max.poll.interval.ms" min:"1000" max:"300000"`
	// RebalanceTimeout is for libraries that have no max.poll.interval.ms.
	RebalanceTimeout int `yaml:"rebalance.timeout.ms" min:"1000" max:"300000"`

	MaxPollRecords int `yaml:"max.poll.records" default:"500" min:"1" max:"100000"`

	Isolation   string `yaml:"isolation.level" default:"read_committed" enum:"read_committed,read_uncommitted"`
	OffsetReset string `yaml:"auto.offset.reset" default:"earliest" enum:"earliest,latest"`

	Rack string `yaml:"client.rack"`

	AutoCommit         *bool `yaml:"enable.auto.commit"`
	AutoCommitInterval int   `yaml:"auto.commit.interval.ms" default:"1000" min:"10" max:"600000"`

	FetchMaxWait        int `yaml:"fetch.max.wait.ms" default:"100" min:"10" max:"5000"`
	FetchMinBytes       int `yaml:"fetch.min.bytes" default:"1" min:"1" max:"52428800"`
	FetchMaxBytes       int `yaml:"fetch.max.bytes" min:"1" max:"52428800"`
	PartitionFetchBytes int `yaml:"max.partition.fetch.bytes" default:"1048576" min:"1" max:"52428800"`

	LockDuration  int `yaml:"share.record.lock.duration.ms" min:"1000" max:"45000"`
	DeliveryLimit int `yaml:"share.delivery.count.limit" min:"2" max:"10"`

	RequestTimeout int `yaml:"request.timeout.ms" min:"200" max:"600000"`
	RetryBackoff   int `yaml:"retry.backoff.ms" default:"50" min:"1" max:"10000"`
	MetadataMaxAge int `yaml:"metadata.max.age.ms" default:"1000" min:"100" max:"30000"`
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
