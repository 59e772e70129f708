package scan

import (
	"math/bits"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// fetchPool lets franz-go decode each batch into the memory of an earlier one. That spares the collector, which would
// otherwise cost as much as finding the fields.
type fetchPool struct {
	records slicePool[kgo.Record]
	bytes   slicePool[byte]
}

var _ interface {
	kgo.PoolRecords
	kgo.PoolDecompressBytes
} = (*fetchPool)(nil)

func (p *fetchPool) GetRecords(n int) []kgo.Record { return p.records.get(n) }

func (p *fetchPool) PutRecords(records []kgo.Record) { p.records.put(records) }

// GetDecompressBytes guesses the size. franz-go grows a slice that is too short, and puts that one back.
func (p *fetchPool) GetDecompressBytes(compressed []byte, _ kgo.CompressionCodecType) []byte {
	return p.bytes.get(4 * len(compressed))
}

func (p *fetchPool) PutDecompressBytes(b []byte) { p.bytes.put(b) }

// slicePool keeps slices by the power of two that their capacity reaches.
type slicePool[T any] [bits.UintSize]sync.Pool

func (p *slicePool[T]) get(n int) []T {
	class := bits.Len(uint(max(n, 1) - 1))
	if s, found := p[class].Get().(*[]T); found {
		return (*s)[:0]
	}
	return make([]T, 0, 1<<class)
}

func (p *slicePool[T]) put(s []T) {
	if cap(s) > 0 {
		p[bits.Len(uint(cap(s)))-1].Put(&s)
	}
}
