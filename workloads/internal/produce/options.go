package produce

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// connect opens the client that the producers are set to use.
func (p *producer) connect(partitioner string) (client, error) {
	if p.spec.Client.Driven() {
		return p.startDriver(partitioner)
	}
	c := p.spec.Config
	if *c.Idempotence && c.InFlight < 5 {
		p.lifetime.InFlight = c.InFlight // franz-go's own option is for producers without idempotence
	}
	if c.Acks != spec.AcksNone {
		p.lifetime.ReadTimeout = spec.Millis(c.RequestTimeout) // franz-go would add the broker's time-out to its own
	}
	opts := p.env.ClientOptions(p.lifetime, p.label, environment.Timing{
		RequestTimeout: spec.Millis(c.RequestTimeout),
		RetryBackoff:   spec.Millis(c.RetryBackoff),
		MetadataMaxAge: spec.Millis(c.MetadataMaxAge),
	})
	opts = append(opts, kgo.Dialer(p.lifetime.Dial))
	opts = append(opts, options(*p.spec, partitioner)...)
	if p.spec.Transactions != nil {
		id := p.all.transactionalID(p.slot.index)
		opts = append(opts, environment.TransactionOptions(id, spec.Millis(c.TransactionTimeout))...)
	}
	return kgo.NewClient(opts...)
}

func (p *producer) startDriver(partitioner string) (client, error) {
	properties := p.spec.Properties(partitioner)
	if p.spec.Transactions != nil {
		properties["transactional.id"] = p.all.transactionalID(p.slot.index)
	}
	driver, err := driverproc.Start(p.env, p.lifetime, p.spec.Client, p.label, "producer "+p.env.Topic, properties)
	if err != nil {
		return nil, err
	}
	return driverproc.NewProducer(driver), nil
}

// options translates Kafka's producer properties.
func options(p spec.Producers, partitioner string) []kgo.Opt {
	acks := map[spec.Acks]kgo.Acks{
		spec.AcksAll:  kgo.AllISRAcks(),
		spec.AcksOne:  kgo.LeaderAck(),
		spec.AcksNone: kgo.NoAck(),
	}
	codecs := map[string]kgo.CompressionCodec{
		"none":   kgo.NoCompression(),
		"gzip":   kgo.GzipCompression(),
		"snappy": kgo.SnappyCompression(),
		"lz4":    kgo.Lz4Compression(),
		"zstd":   kgo.ZstdCompression(),
	}
	c := p.Config
	opts := []kgo.Opt{
		kgo.RequiredAcks(acks[c.Acks]),
		kgo.RecordPartitioner(newPartitioner(partitioner, p.Payload)),
		kgo.RecordRetries(*c.Retries),
		kgo.ProducerLinger(spec.Millis(*c.Linger)),
		kgo.ProducerBatchMaxBytes(int32(p.BatchBytes())),
		kgo.ProducerBatchCompression(codecs[c.Compression]),
		kgo.ProduceRequestTimeout(spec.Millis(c.RequestTimeout)),
		kgo.RecordDeliveryTimeout(spec.Millis(c.DeliveryTimeout)),
		kgo.MaxBufferedRecords(spec.BufferedRecords),
		kgo.MaxBufferedBytes(spec.BufferedBytes),
	}
	if !*c.Idempotence {
		opts = append(opts, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(c.InFlight))
	} else if p.Transactions == nil {
		// Otherwise a batch with no answer would outlast retries and delivery.timeout.ms.
		opts = append(opts, kgo.AllowIdempotentProduceCancellation())
	}
	return opts
}
