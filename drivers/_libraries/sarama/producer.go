package main

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/IBM/sarama"

	"driver/protocol"
)

type producer struct {
	sarama.AsyncProducer
	topic string
}

func newProducer(s protocol.Settings, topic string) (protocol.Producer, error) {
	return openProducer(s, topic)
}

func openProducer(s protocol.Settings, topic string) (*producer, error) {
	c := configure(s)
	p := &c.Producer
	p.Return.Successes = true
	p.RequiredAcks = sarama.RequiredAcks(s.Int("acks", int(p.RequiredAcks)))
	p.Idempotent = s["enable.idempotence"] == "true"
	p.Retry.Max = s.Int("retries", p.Retry.Max)
	p.MaxMessageBytes = s.Int("batch.size", p.MaxMessageBytes)
	p.Retry.Backoff = s.Millis("retry.backoff.ms", p.Retry.Backoff)
	p.Flush.Frequency = s.Millis("linger.ms", 0)
	p.Timeout = s.Millis("request.timeout.ms", p.Timeout)
	p.Transaction.ID = s["transactional.id"]
	p.Transaction.Timeout = s.Millis("transaction.timeout.ms", p.Transaction.Timeout)
	c.Net.MaxOpenRequests = s.Int("max.in.flight.requests.per.connection", c.Net.MaxOpenRequests)
	c.Net.ReadTimeout = s.Millis("request.timeout.ms", c.Net.ReadTimeout)
	if codec, given := s["compression.type"]; given {
		if err := p.Compression.UnmarshalText([]byte(codec)); err != nil {
			return nil, err
		}
	}
	switch s["partitioner"] {
	case "murmur2":
		p.Partitioner = hashed(murmur2).partitioner
	case "crc32":
		p.Partitioner = hashed(crc32.ChecksumIEEE).partitioner
	case "round-robin":
		p.Partitioner = sarama.NewRoundRobinPartitioner
	}
	async, err := retryOpen(func() (sarama.AsyncProducer, error) { return sarama.NewAsyncProducer(s.Servers(), c) })
	if err != nil {
		return nil, err
	}
	go func() {
		for m := range async.Successes() {
			if p.RequiredAcks == sarama.NoResponse {
				m.Offset = -1
			}
			protocol.Ended(m.Metadata.(string), m.Partition, m.Offset, nil)
		}
	}()
	go func() {
		for e := range async.Errors() {
			if id, ours := e.Msg.Metadata.(string); ours { // sarama's own markers can fail too
				protocol.Ended(id, -1, -1, e.Err)
			}
		}
	}()
	return &producer{async, topic}, nil
}

func (p producer) Send(id string, key, value []byte) {
	m := &sarama.ProducerMessage{Topic: p.topic, Value: sarama.ByteEncoder(value), Metadata: id}
	if key != nil {
		m.Key = sarama.ByteEncoder(key)
	}
	p.Input() <- m
}

func (p producer) Begin() error { return p.BeginTxn() }

func (p producer) End(commit bool) error {
	if commit {
		return p.CommitTxn()
	}
	return p.AbortTxn()
}

// hashed places keys as other libraries do, which older versions of sarama cannot.
type hashed func([]byte) uint32

func (h hashed) partitioner(string) sarama.Partitioner { return h }

func (hashed) RequiresConsistency() bool { return true }

func (h hashed) Partition(m *sarama.ProducerMessage, partitions int32) (int32, error) {
	bytes, keyed := m.Key.(sarama.ByteEncoder)
	if !keyed {
		bytes = m.Value.(sarama.ByteEncoder)
	}
	return int32(h(bytes) % uint32(partitions)), nil
}

// murmur2 has Kafka's seed, and drops the sign as Kafka does.
func murmur2(key []byte) uint32 {
	const mixer = 0x5bd1e995
	h := 0x9747b28c ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		k := binary.LittleEndian.Uint32(key) * mixer
		h = h*mixer ^ (k^k>>24)*mixer
	}
	if len(key) > 0 {
		var tail [4]byte
		copy(tail[:], key)
		h = (h ^ binary.LittleEndian.Uint32(tail[:])) * mixer
	}
	h = (h ^ h>>13) * mixer
	return (h ^ h>>15) & 0x7fffffff
}
