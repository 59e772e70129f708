package spec

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
)

// Values of the producers' keys that other packages act on.
const (
	AcksAll  Acks = "all"
	AcksOne  Acks = "1"
	AcksNone Acks = "0"

	// Unlimited sends as fast as the client takes records.
	Unlimited Rate = -1

	Statuses = "statuses"
	Amounts  = "amounts"
	None     = "none"
)

const maxRate = 10_000_000

// Producers is the `producers` section.
type Producers struct {
	Count           int            `yaml:"count" default:"2" min:"1" max:"64" doc:"How many producers there are, each with a client of its own."`
	Client          drivers.Client `yaml:"client" doc:"The client library, as NAME or NAME@VERSION: built-in, java, librdkafka, sarama, kafka-go or franz-go. It outranks --client."`
	Defaults        string         `yaml:"defaults" enum:"ordeal,library" doc:"With library, the client keeps its own defaults in place of config and partitioner."`
	Rate            Rate           `yaml:"rate" default:"1000" doc:"Records a second, all producers together, or unlimited."`
	Keys            int            `yaml:"keys" min:"1" max:"1000000" doc:"How many entities the records belong to. The default is 64, or as many as key-names lists."`
	KeyNames        []string       `yaml:"key-names" doc:"The entities by name, in place of generated ones. Each gets a record before any gets a second."`
	KeyWeights      []int          `yaml:"key-weights" doc:"The relative share of the records for each of key-names."`
	Distribution    string         `yaml:"distribution" default:"uniform" enum:"uniform,zipf" doc:"How records spread over the entities. With zipf the nth gets 1/n of the first one's share."`
	Ownership       string         `yaml:"ownership" default:"shared" enum:"shared,exclusive" doc:"Whether every producer writes every entity, or each entity has one producer."`
	RecordKey       string         `yaml:"record-key" default:"entity" enum:"entity,none" doc:"What a record's Kafka key is. Order is judged by entity either way."`
	RecordSize      int            `yaml:"record-size" default:"100" min:"32" max:"900000" doc:"The bytes in a record's value."`
	Payload         string         `yaml:"payload" enum:"amounts,statuses" doc:"What records say: credits and debits, or created, paid and shipped in turn. The default is statuses if a group has a status sink, else amounts."`
	Partitioner     string         `yaml:"partitioner" default:"murmur2" enum:"murmur2,crc32,fnv1a,round-robin,sticky,by-type,by-entity" doc:"How a record finds its partition: a hash of its key as in Java (murmur2), librdkafka (crc32) or sarama (fnv1a), regardless of its key, or by a custom rule."`
	Threads         int            `yaml:"threads" default:"1" min:"1" max:"64" doc:"How many threads of each producer race to send the records that it has numbered."`
	OnAddPartitions string         `yaml:"on-add-partitions" default:"continue" enum:"continue,drain" doc:"With drain, producers pause and consumers catch up before partitions are added."`
	Handover        *Handover      `yaml:"handover" doc:"Have each producer flush and hand its entities to a new one."`
	Transactions    *Transactions  `yaml:"transactions" doc:"Send in transactions."`
	Config          ProducerConfig `yaml:"config" doc:"Producer settings, by Kafka's property names."`
}

// Handover replaces the producers once, without losing or overlapping a send.
type Handover struct {
	At          time.Duration `yaml:"at" min:"1ms" doc:"When, from the start of the load. The default is half the duration."`
	Partitioner string        `yaml:"partitioner" enum:"murmur2,crc32,fnv1a,round-robin,sticky,by-type,by-entity" doc:"The new producers' partitioner. The default is the old ones'."`
}

// Transactions shapes the producers' transactions.
type Transactions struct {
	Records      int `yaml:"records" default:"50" min:"1" max:"100000" doc:"How many records a transaction holds. One that has been open for a second ends with fewer."`
	AbortPercent int `yaml:"abort-percent" min:"0" max:"90" doc:"The share of transactions that are flushed and then aborted on purpose."`
}

// ProducerConfig lists the producer properties that Ordeal honours.
type ProducerConfig struct {
	Acks               Acks   `yaml:"acks" default:"all" enum:"all,-1,0,1" doc:"Who must have a record before it is acknowledged."`
	Idempotence        *bool  `yaml:"enable.idempotence" doc:"Let brokers drop repeated batches. It is on unless acks or retries rule it out."`
	Retries            *int   `yaml:"retries" min:"0" max:"2147483647" doc:"How often a batch is sent again. The default is no limit."`
	InFlight           int    `yaml:"max.in.flight.requests.per.connection" min:"1" max:"1000" doc:"How many requests may await their answer on one connection. The default is 5."`
	Linger             *int   `yaml:"linger.ms" min:"0" max:"10000" doc:"How long a batch waits for more records. The default is 5."`
	BatchSize          int    `yaml:"batch.size" default:"1000000" min:"512" max:"1000000" doc:"The most bytes in a batch of several records."`
	Compression        string `yaml:"compression.type" default:"none" enum:"none,gzip,snappy,lz4,zstd" doc:"How batches are compressed."`
	RequestTimeout     int    `yaml:"request.timeout.ms" min:"200" max:"600000" doc:"How long a request may go unanswered. The default is 3000."`
	DeliveryTimeout    int    `yaml:"delivery.timeout.ms" min:"1000" max:"2147483647" doc:"How long a record is retried. The default is 120000."`
	RetryBackoff       int    `yaml:"retry.backoff.ms" default:"50" min:"1" max:"10000" doc:"The wait before a retry."`
	MetadataMaxAge     int    `yaml:"metadata.max.age.ms" default:"1000" min:"100" max:"3600000" doc:"How often metadata is refreshed, and so how soon new partitions are used."`
	TransactionTimeout int    `yaml:"transaction.timeout.ms" default:"10000" min:"2000" max:"50000" doc:"How long a transaction may stay open before its coordinator aborts it."`
}

// Acks is the acks property: "all", "1" or "0".
type Acks string

// UnmarshalText accepts all, in any letter case, -1, 0 and 1.
func (a *Acks) UnmarshalText(text []byte) error {
	switch s := Acks(strings.ToLower(strings.TrimSpace(string(text)))); s {
	case AcksAll, "-1":
		*a = AcksAll
	case AcksOne, AcksNone:
		*a = s
	default:
		return fmt.Errorf("%q is not a value of acks: write all, -1, 0 or 1", text)
	}
	return nil
}

// Rate is a number of records a second, or Unlimited.
type Rate int

// UnmarshalText accepts a whole number above zero, or unlimited in any letter case.
func (r *Rate) UnmarshalText(text []byte) error {
	s := strings.TrimSpace(string(text))
	if strings.EqualFold(s, "unlimited") {
		*r = Unlimited
		return nil
	}
	n, err := strconv.Atoi(strings.ReplaceAll(s, "_", ""))
	if err != nil || n < 1 || n > maxRate {
		return fmt.Errorf("%q is not a rate: write 1 to %d records a second, or unlimited", text, maxRate)
	}
	*r = Rate(n)
	return nil
}

// MarshalText is the inverse of UnmarshalText.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// String returns the rate as a scenario writes it.
func (r Rate) String() string {
	if r == Unlimited {
		return "unlimited"
	}
	return strconv.Itoa(int(r))
}

// Millis turns a Kafka property's milliseconds into a duration.
func Millis(ms int) time.Duration { return time.Duration(ms) * time.Millisecond }
