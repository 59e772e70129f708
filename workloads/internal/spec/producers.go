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

	Exclusive = "exclusive"
	Drain     = "drain"
)

const maxRate = 10_000_000

// Producers is one entry of the `producers` section. The keys that all entries share have their defaults in no tag, so
// that one which was written can be told from one which was not.
type Producers struct {
	Count  int            `yaml:"count" default:"2" min:"1" max:"64"`
	Client drivers.Client `yaml:"client"`
	// Defaults says whose defaults the client runs with: Ordeal's, or its library's.
	Defaults string `yaml:"defaults" enum:"ordeal,library"`
	// Rate is that of the entry's producers together.
	Rate Rate `yaml:"rate" default:"1000"`

	// Keys counts the entities that records belong to.
	Keys         int      `yaml:"keys" min:"1" max:"1000000"`
	KeyNames     []string `yaml:"key-names"`
	KeyWeights   []int    `yaml:"key-weights"`
	Distribution string   `yaml:"distribution" enum:"uniform,zipf"`
	// Ownership says whether every producer writes every entity, or each entity has one producer.
	Ownership string `yaml:"ownership" default:"shared" enum:"shared,exclusive"`

	RecordKey   string `yaml:"record-key" default:"entity" enum:"entity,none"`
	RecordSize  int    `yaml:"record-size" min:"32" max:"900000"`
	Payload     string `yaml:"payload" enum:"amounts,statuses"`
	Partitioner string `yaml:"partitioner" default:"murmur2"`
	// DeletePercent is the share of records that are tombstones.
	DeletePercent int `yaml:"delete-percent" min:"0" max:"90"`

	// Threads counts those of each producer that race to send the records that it has numbered.
	Threads         int            `yaml:"threads" default:"1" min:"1" max:"64"`
	OnAddPartitions string         `yaml:"on-add-partitions" enum:"continue,drain"`
	Handover        *Handover      `yaml:"handover"`
	Transactions    *Transactions  `yaml:"transactions"`
	Config          ProducerConfig `yaml:"config"`
}

// Handover replaces the producers once, without losing or overlapping a send. An At of zero means half the
// duration.
type Handover struct {
	At          time.Duration `yaml:"at" min:"1ms"`
	Partitioner string        `yaml:"partitioner"`
}

// Transactions shapes the producers' transactions.
type Transactions struct {
	Records      int `yaml:"records" default:"50" min:"1" max:"100000"`
	AbortPercent int `yaml:"abort-percent" min:"0" max:"90"`
}

// ProducerConfig lists the producer properties that Ordeal honours. Times are in milliseconds.
type ProducerConfig struct {
	Acks               Acks   `yaml:"acks" default:"all" enum:"all,-1,0,1"`
	Idempotence        *bool  `yaml:"enable.idempotence"`
	Retries            *int   `yaml:"retries" min:"0" max:"2147483647"`
	InFlight           int    `yaml:"max.in.flight.requests.per.connection" min:"1" max:"1000"`
	Linger             *int   `yaml:"linger.ms" min:"0" max:"10000"`
	BatchSize          int    `yaml:"batch.size" default:"1000000" min:"512" max:"1000000"`
	Compression        string `yaml:"compression.type" default:"none" enum:"none,gzip,snappy,lz4,zstd"`
	RequestTimeout     int    `yaml:"request.timeout.ms" min:"200" max:"600000"`
	DeliveryTimeout    int    `yaml:"delivery.timeout.ms" min:"1000" max:"2147483647"`
	RetryBackoff       int    `yaml:"retry.backoff.ms" default:"50" min:"1" max:"10000"`
	MetadataMaxAge     int    `yaml:"metadata.max.age.ms" default:"1000" min:"100" max:"3600000"`
	TransactionTimeout int    `yaml:"transaction.timeout.ms" default:"10000" min:"2000" max:"50000"`
}

// Acks is the acks property: "all", "1" or "0".
type Acks string

// UnmarshalText accepts all, in any letter case, -1, 0 and 1.
func (a *Acks) UnmarshalText(text []byte) error {
	s := Acks(strings.ToLower(strings.TrimSpace(string(text))))
	switch s {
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
