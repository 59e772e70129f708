package admin

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// DeleteRecords moves the start of each partition of a topic to its high watermark, and returns by how many offsets
// in all. It may return some beside an error.
func (c *Client) DeleteRecords(ctx context.Context, topic string) (trimmed int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	client := kadm.NewClient(c.routed)
	starts, err := client.ListStartOffsets(ctx, topic)
	if err := errors.Join(err, starts.Error()); err != nil {
		return 0, err
	}
	var toHighWatermark kadm.Offsets
	starts.Each(func(o kadm.ListedOffset) { toHighWatermark.AddOffset(o.Topic, o.Partition, -1, -1) })
	answers, err := client.DeleteRecords(ctx, toHighWatermark)
	answers.Each(func(answer kadm.DeleteRecordsResponse) {
		if start, _ := starts.Lookup(answer.Topic, answer.Partition); answer.Err == nil {
			trimmed += answer.LowWatermark - start.Offset
		}
	})
	return trimmed, errors.Join(err, answers.Error())
}

// ReadClock writes a record to a topic that has one partition and LogAppendTime, and returns how far ahead of this
// machine's clock its leader has stamped it.
func (c *Client) ReadClock(ctx context.Context, topic string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	client, err := kgo.NewClient(append(c.routed.Opts(), kgo.DisableIdempotentWrite(), kgo.ProducerLinger(0))...)
	if err != nil {
		return 0, err
	}
	defer client.Close()
	written, err := client.ProduceSync(ctx, &kgo.Record{Topic: topic}).First()
	if err != nil {
		return 0, err
	}
	acknowledged := time.Now()
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic: {0: kgo.NewOffset().At(written.Offset)}})
	fetches := client.PollRecords(ctx, 1)
	for r := range fetches.RecordsAll() {
		return r.Timestamp.Sub(acknowledged), nil
	}
	return 0, errors.Join(errors.New("the record was not read back"), fetches.Err())
}
