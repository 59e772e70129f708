package checker

// Performance is the throughput and latency of a run, faults included. It never decides a verdict.
type Performance struct {
	// Throughput is the producers' acknowledged records a second, over the load.
	Throughput float64 `json:"throughput"`
	// AckLatency runs from a send to its acknowledgement.
	AckLatency Latency `json:"ack_latency"`
	// Partitions counts the log's records. Skew is the most in one of the producers' topic, over their mean.
	Partitions []PartitionLoad    `json:"partitions,omitempty"`
	Skew       float64            `json:"skew"`
	Groups     []GroupPerformance `json:"groups,omitempty"`
}

// Latency holds percentiles in seconds, each to within 2%.
type Latency struct {
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// PartitionLoad is one partition's share.
type PartitionLoad struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Records   int64  `json:"records"`
}

// GroupPerformance is the part of a Performance that belongs to one consumer group.
type GroupPerformance struct {
	Name string `json:"name"`
	// Throughput is the records that first took effect in a second, from the first send to the last effect.
	Throughput float64 `json:"throughput"`
	// Latency runs from a record's first send to its first effect.
	Latency Latency `json:"latency"`
	// Lag is the most records that had been sent and were yet to take effect, at the end of a bin
	// of the Timeline.
	Lag       int64          `json:"lag"`
	Consumers []ConsumerLoad `json:"consumers,omitempty"`
	// Idle counts the consumers that processed nothing.
	Idle    int      `json:"idle"`
	Blocked *Blocked `json:"blocked,omitempty"`
}

// ConsumerLoad counts the effects that one consumer applied.
type ConsumerLoad struct {
	Name    string `json:"name"`
	Records int64  `json:"records"`
}

// Blocked is the record that waited longest between its first poll and its effect, and what that
// did to the records of other keys behind it in its partition.
type Blocked struct {
	Key     string  `json:"key"`
	Seconds float64 `json:"seconds"`
	// Others were sent before it took effect, and took effect after it. OthersSeconds is the longest
	// that it held one of them up.
	Others        int64   `json:"others"`
	OthersSeconds float64 `json:"others_seconds"`
}
