package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

const (
	topic      = "orders"
	partitions = 12
	// recordsPerKey makes the keys grow with the records.
	recordsPerKey = 100
	// repeatEvery makes some keys irregular, so that the scan takes its slow path too.
	repeatEvery = 10_000
)

// orders yields records with a UUID and a sequence number in about 150 bytes of JSON.
func orders(count int) iter.Seq[*kgo.Record] {
	return func(yield func(*kgo.Record) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		hash := partitioners.Hasher(partitioners.Murmur2)
		seqs := make([]int, max(1, count/recordsPerKey))
		var offsets [partitions]int64
		var key, value []byte
		began := time.Now().Add(-time.Hour)
		for i := range count {
			if i == 0 || i%repeatEvery != 0 {
				customer := random.IntN(len(seqs))
				seqs[customer]++
				key = fmt.Appendf(nil, "customer-%07d", customer)
				a, b := random.Uint64(), random.Uint64()
				value = fmt.Appendf(nil, `{"event_id":"%08x-%04x-4%03x-8%03x-%012x","type":"order-placed","seq":%d,`+
					`"amount":%d,"currency":"EUR","address":{"city":"Lisbon","zip":"1100-148"}}`,
					a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1), seqs[customer], random.IntN(100_000))
			}
			p := hash(key, partitions)
			offsets[p]++
			if !yield(&kgo.Record{Topic: topic, Partition: int32(p), Offset: offsets[p] - 1, Key: key, Value: value,
				Timestamp: began.Add(time.Duration(i) * 100 * time.Microsecond)}) {
				return
			}
		}
	}
}

// writeDump prints some thousand records of each partition in turn, as a consumer's fetches do.
func writeDump(path string, count int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	var fetches [partitions][]byte
	for r := range orders(count) {
		fetch := dumptest.AppendKcat(fetches[r.Partition], r)
		if len(fetch) > 1<<20 {
			_, _ = w.Write(fetch) // Flush reports it
			fetch = fetch[:0]
		}
		fetches[r.Partition] = fetch
	}
	for _, fetch := range fetches {
		_, _ = w.Write(fetch)
	}
	return errors.Join(w.Flush(), file.Sync(), file.Close())
}

func produce(ctx context.Context, client *kgo.Client, count int) error {
	if _, err := kadm.NewClient(client).CreateTopic(ctx, partitions, 1, nil, topic); err != nil {
		return err
	}
	failure := kgo.AbortingFirstErrPromise(client)
	for r := range orders(count) {
		client.Produce(ctx, r, failure.Promise())
	}
	return failure.Err()
}

// readBare counts the topic's records with franz-go's defaults, and looks at none.
func readBare(ctx context.Context, address string, count int) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.ConsumeTopics(topic),
		kgo.FetchMaxWait(100*time.Millisecond)) // or a wait at the end of one partition would count against it
	if err != nil {
		return err
	}
	defer client.Close()
	for count > 0 {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		count -= fetches.NumRecords()
	}
	return nil
}
