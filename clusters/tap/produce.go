package tap

import (
	"context"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

// batches is the parts of one Produce request, as they will be recorded.
type batches []entry

func (p *process) produce(ctx context.Context, r *kmsg.ProduceRequest) (wire.Call, bool) {
	var sent batches
	for _, t := range r.Topics {
		for _, part := range t.Partitions {
			e := p.tap.all.describeBatch(part.Records)
			e.topic = p.tap.all.topic(t.Topic, t.TopicID)
			e.Partition = part.Partition
			e.Began = p.now()
			e.Seq = int64(r.Acks)
			sent = append(sent, e)
			p.learn(history.SettingIdempotence, strconv.FormatBool(e.key == history.ProduceIdempotent))
		}
	}
	p.learn(history.SettingAcks, map[int16]string{-1: "all", 0: "0", 1: "1"}[r.Acks])
	if r.TransactionID != nil {
		p.learn(history.SettingTransactional, "true")
	}
	follow := call[*kmsg.ProduceResponse]{
		request: r,
		answer: func(_ context.Context, response *kmsg.ProduceResponse) bool {
			sent.settle(p.tap.all, response)
			return true
		},
		end: func(delivered bool) {
			for _, e := range sent {
				if !delivered {
					e.Outcome = history.Unknown
				}
				p.record(e)
			}
		},
	}
	p.mu.Lock()
	p.lastProduce = time.Now()
	t := p.trigger
	p.mu.Unlock()
	return follow, t == nil || t.onProduce(ctx)
}

func (sent batches) settle(all *Taps, response *kmsg.ProduceResponse) {
	for _, t := range response.Topics {
		topic := all.topic(t.Topic, t.TopicID)
		for _, part := range t.Partitions {
			for i := range sent {
				e := &sent[i]
				if e.topic != topic || e.Partition != part.Partition {
					continue
				}
				e.Outcome, e.text = outcome(part.ErrorCode)
				if e.Outcome == history.OK {
					e.Offset = part.BaseOffset
				}
			}
		}
	}
}

func (all *Taps) describeBatch(records []byte) entry {
	const currentFormat = 2
	e := entry{Event: history.Event{Type: history.WireProduce, Outcome: history.Unknown, Offset: history.NoOffset}}
	var batch kmsg.RecordBatch
	if batch.ReadFrom(records) != nil || batch.Magic != currentFormat {
		return e
	}
	e.Value = int64(batch.NumRecords)
	e.Sum = all.sumOfFirst(batch)
	if batch.ProducerID >= 0 {
		e.key = history.ProduceIdempotent
	}
	return e
}

// sumOfFirst identifies a batch by its first record, since a library may add records to one that it sends again.
func (all *Taps) sumOfFirst(batch kmsg.RecordBatch) uint32 {
	const codecBits = 0b111
	codec := kgo.CompressionCodecType(batch.Attributes & codecBits)
	records, err := all.decompressor.Decompress(batch.Records, codec)
	var first kmsg.Record
	if err != nil || first.ReadFrom(records) != nil {
		return uint32(batch.CRC)
	}
	sum := crc32.Update(crc32.ChecksumIEEE(first.Key), crc32.IEEETable, first.Value)
	for _, h := range first.Headers {
		sum = crc32.Update(sum, crc32.IEEETable, h.Value)
	}
	return sum
}
