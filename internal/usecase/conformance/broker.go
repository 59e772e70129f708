package conformance

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/drivers"
)

const (
	topic       = "conformance"
	outputTopic = "conformance-output"
	group       = "conformance-group"
	partitions  = 3

	// What a broker observes besides properties.
	fetchedPartition = "fetched partition"
	transactionEnd   = "end of a transaction"
	namesMember      = "a transaction's offsets name the member"
)

// assignorNames translates the names on the wire that are not the line protocol's.
var assignorNames = map[string]string{"roundrobin": "round-robin", "RoundRobinAssigner": "round-robin"}

// broker is a cluster of one node that notes which settings its requests show.
type broker struct {
	fake     *kfake.Cluster
	listener *listener
	// writer gives a consumer its records.
	writer *kgo.Client
	// writing says that a Produce request is the writer's.
	writing atomic.Bool

	mu sync.Mutex
	// values holds the set of values that was seen for each property.
	values map[string]map[string]bool
	joins  int
}

func startBroker(ctx context.Context) (_ *broker, err error) {
	b := &broker{listener: &listener{}, values: map[string]map[string]bool{}}
	b.fake, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, topic, outputTopic),
		kfake.ListenFn(b.listener.listen),
		kfake.BrokerConfigs(map[string]string{
			"group.consumer.heartbeat.interval.ms": "100", "group.share.heartbeat.interval.ms": "100",
		}))
	if err != nil {
		return nil, err
	}
	b.fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.observe(request)
		return nil, nil, false
	})
	b.writer, err = kgo.NewClient(kgo.SeedBrokers(b.address()), kgo.WithContext(ctx), kgo.DefaultProduceTopic(topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression())) // many libraries need an extra package for each codec
	if err != nil {
		b.fake.Close()
		return nil, err
	}
	return b, nil
}

func (b *broker) close() {
	b.writer.Close()
	b.fake.Close()
}

func (b *broker) address() string { return b.fake.ListenAddrs()[0] }

// observe notes Ordeal's own fetches too, so rules on the driver's must come before any that reads a topic.
func (b *broker) observe(request kmsg.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch r := request.(type) {
	case *kmsg.ProduceRequest:
		if b.writing.Load() {
			return
		}
		b.note(acks, strconv.Itoa(int(r.Acks)))
		b.note(drivers.Transactions, orNone(r.TransactionID))
		for _, t := range r.Topics {
			for _, p := range t.Partitions {
				b.observeBatch(p.Records)
			}
		}
	case *kmsg.EndTxnRequest:
		b.note(transactionEnd, map[bool]string{true: "commit", false: "abort"}[r.Commit])
	case *kmsg.TxnOffsetCommitRequest:
		b.note(namesMember, strconv.FormatBool(r.MemberID != ""))
	case *kmsg.FetchRequest:
		b.note(isolation, map[int8]string{0: "read_uncommitted", 1: "read_committed"}[r.IsolationLevel])
		for _, t := range r.Topics {
			for _, p := range t.Partitions {
				b.note(fetchedPartition, strconv.Itoa(int(p.Partition)))
			}
		}
	case *kmsg.JoinGroupRequest:
		b.joins++
		b.note(sessionTimeout, strconv.Itoa(int(r.SessionTimeoutMillis)))
		b.note(drivers.StaticMembership, orNone(r.InstanceID))
		if len(r.Protocols) > 0 {
			name := r.Protocols[0].Name
			b.note(assignor, cmp.Or(assignorNames[name], name))
		}
	case *kmsg.ConsumerGroupHeartbeatRequest:
		b.note(assignor, newProtocol)
		if r.MemberEpoch == 0 { // later heartbeats leave out what has not changed
			b.note(drivers.StaticMembership, orNone(r.InstanceID))
		}
	}
}

func (b *broker) observeBatch(records []byte) {
	const codecBits = 0b111
	var batch kmsg.RecordBatch
	if batch.ReadFrom(records) != nil {
		return // the cluster refuses it
	}
	codecs := [codecBits + 1]string{"none", "gzip", "snappy", "lz4", "zstd"}
	b.note(compression, codecs[batch.Attributes&codecBits])
	b.note(drivers.Idempotence, strconv.FormatBool(batch.ProducerID >= 0))
}

func orNone(value *string) string { return *cmp.Or(value, new("none")) }

// note needs b.mu.
func (b *broker) note(property, value string) {
	if b.values[property] == nil {
		b.values[property] = map[string]bool{}
	}
	b.values[property][value] = true
}

// seen returns the values of a property that requests have shown, in alphabetical order.
func (b *broker) seen(property string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Sorted(maps.Keys(b.values[property]))
}

func (b *broker) joinRequests() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.joins
}

// refuse answers the next requests of a type with an error. A count of -1 lasts until it is removed.
func (b *broker) refuse(key kmsg.Key, err *kerr.Error, count int) *kfake.FaultHandle {
	return b.fake.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Err: err, Count: count})
}

// size counts the offsets of all partitions.
func (b *broker) size(topic string) (total int) {
	for _, p := range b.fake.PartitionInfos(topic) {
		total += int(p.HighWatermark)
	}
	return total
}

// read returns a topic's records, without transactions' markers.
func (b *broker) read(ctx context.Context, topic string) ([]*kgo.Record, error) {
	reader, err := kgo.NewClient(kgo.SeedBrokers(b.address()), kgo.ConsumeTopics(topic), kgo.KeepControlRecords())
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var records []*kgo.Record
	for size := b.size(topic); len(records) < size; {
		fetches := reader.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, fmt.Errorf("wrote a log that cannot be read: %w", err)
		}
		records = append(records, fetches.Records()...)
	}
	return slices.DeleteFunc(records, func(r *kgo.Record) bool { return r.Attrs.IsControl() }), nil
}

// committed returns the group's stored offset of each partition, or 0.
func (b *broker) committed() (offsets [partitions]int64) {
	if info := b.fake.GroupInfo(group); info != nil {
		for p := range offsets {
			offsets[p] = max(info.Commits[topic][int32(p)].Offset, 0)
		}
	}
	return offsets
}

func (b *broker) members() int {
	if info := b.fake.GroupInfo(group); info != nil {
		return len(info.Members)
	}
	return 0
}
