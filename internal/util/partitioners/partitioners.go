package partitioners

import (
	"hash/crc32"
	"hash/fnv"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The partitioners, by the names of their hashes.
const (
	// Murmur2 is the default of Java, franz-go and KafkaJS.
	Murmur2 = "murmur2"
	// CRC32 is the default of librdkafka.
	CRC32 = "crc32"
	// FNV1a is the default of sarama.
	FNV1a = "fnv1a"
)

// Names lists them, the most common first.
func Names() []string { return []string{Murmur2, CRC32, FNV1a} }

// New returns the partitioner of that name, and Murmur2 for any other. Each spreads records without a key by batch.
func New(name string) kgo.Partitioner {
	switch name {
	case CRC32:
		return kgo.StickyKeyPartitioner(kgo.SaramaHasher(crc32.ChecksumIEEE))
	case FNV1a:
		return kgo.StickyKeyPartitioner(kgo.SaramaCompatHasher(func(key []byte) uint32 {
			hash := fnv.New32a()
			_, _ = hash.Write(key)
			return hash.Sum32()
		}))
	}
	return kgo.StickyKeyPartitioner(nil)
}

// Hasher returns where New(name) puts a key that is not nil. It is not safe for concurrent use.
func Hasher(name string) kgo.PartitionerHasher {
	partitioner := New(name).ForTopic("")
	var record kgo.Record
	return func(key []byte, partitions int) int {
		record.Key = key
		return partitioner.Partition(&record, partitions)
	}
}
