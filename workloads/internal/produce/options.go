package produce

import (
	"hash/crc32"
	"hash/fnv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func (p *producer) connect(partitioner string) (client, error) {
	c, id := p.spec.Config, p.TransactionalID(p.seat.index)
	if p.spec.Client.Driven() {
		properties := p.spec.Properties(partitioner)
		if p.spec.Transactions != nil {
			properties["transactional.id"] = id
		}
		driver, err := driverproc.Start(p.Environment, p.life, p.spec.Client, p.label, "producer "+p.Topic, properties)
		if err != nil {
			return nil, err
		}
		return driverproc.NewProducer(driver), nil
	}
	if *c.Idempotence && c.InFlight < 5 {
		p.life.InFlight = c.InFlight // franz-go's own option is for producers without idempotence
	}
	if p.Application != nil {
		p.life.Direct = p.Direct // it only feeds the application, which faults on requests are meant for
	}
	if c.Acks != spec.AcksNone {
		p.life.ReadTimeout = spec.Millis(c.RequestTimeout) // franz-go would add the broker's time-out to its own
	}
	opts := p.Options(p.life, p.label, environment.Tuning{
		RequestTimeout: spec.Millis(c.RequestTimeout), RetryBackoff: spec.Millis(c.RetryBackoff), MetadataMaxAge: spec.Millis(c.MetadataMaxAge),
	})
	opts = append(append(opts, kgo.Dialer(p.life.Dial)), options(p.spec, partitioner)...)
	if p.spec.Transactions != nil {
		opts = append(opts, kgo.TransactionalID(id), kgo.TransactionTimeout(spec.Millis(c.TransactionTimeout)))
	}
	return kgo.NewClient(opts...)
}

// options translates Kafka's producer properties.
func options(p spec.Producers, partitioner string) []kgo.Opt {
	c := p.Config
	opts := []kgo.Opt{
		kgo.RequiredAcks(map[spec.Acks]kgo.Acks{spec.AcksAll: kgo.AllISRAcks(), spec.AcksOne: kgo.LeaderAck(), spec.AcksNone: kgo.NoAck()}[c.Acks]),
		kgo.RecordPartitioner(Partitioner(partitioner, p.Payload)),
		kgo.RecordRetries(*c.Retries),
		kgo.ProducerLinger(spec.Millis(*c.Linger)),
		kgo.ProducerBatchMaxBytes(int32(p.BatchBytes())),
		kgo.ProduceRequestTimeout(spec.Millis(c.RequestTimeout)),
		kgo.RecordDeliveryTimeout(spec.Millis(c.DeliveryTimeout)),
		kgo.MaxBufferedRecords(spec.BufferedRecords), kgo.MaxBufferedBytes(spec.BufferedBytes),
		kgo.ProducerBatchCompression(map[string]kgo.CompressionCodec{
			"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
			"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
		}[c.Compression]),
	}
	if !*c.Idempotence {
		opts = append(opts, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(c.InFlight))
	} else if p.Transactions == nil {
		// Otherwise a batch with no answer would outlast retries and delivery.timeout.ms.
		opts = append(opts, kgo.AllowIdempotentProduceCancellation())
	}
	return opts
}

// Partitioner returns the partitioner of that name. The hashes spread records without a key by batch.
func Partitioner(name, payload string) kgo.Partitioner {
	custom := func(rule func(record.Record) int) kgo.Partitioner {
		return kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
			return func(r *kgo.Record, partitions int) int { return rule(record.Get(r.Value)) % partitions }
		})
	}
	switch name {
	case "crc32":
		return kgo.StickyKeyPartitioner(kgo.SaramaHasher(crc32.ChecksumIEEE))
	case "fnv1a":
		return kgo.StickyKeyPartitioner(kgo.SaramaCompatHasher(func(key []byte) uint32 {
			hash := fnv.New32a()
			_, _ = hash.Write(key)
			return hash.Sum32()
		}))
	case "round-robin":
		return kgo.RoundRobinPartitioner()
	case "sticky":
		return kgo.StickyPartitioner()
	case "by-entity":
		return custom(func(r record.Record) int { return int(r.Entity) })
	case "by-type":
		return custom(func(r record.Record) int {
			switch {
			case payload == spec.Statuses:
				return int(r.Value) - 1
			case r.Value < 0:
				return 1
			}
			return 0
		})
	}
	return kgo.StickyKeyPartitioner(nil) // murmur2
}
