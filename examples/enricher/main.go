// Command enricher is a small service to test. It reads orders, adds a fee to each, and
// writes them to another topic. It knows nothing of Ordeal.
//
// It has a bug that passes review: it commits its input once it has handed the outputs to the
// producer, which may still be holding them. With -fixed it waits for them first.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type order struct {
	ID      string `json:"id"`
	Account string `json:"account"`
	Cents   int    `json:"cents"`
}

type enriched struct {
	Order order `json:"order"`
	Fee   int   `json:"fee"`
}

func main() {
	fixed := flag.Bool("fixed", false, "flush the outputs before committing the inputs")
	flag.Parse()
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Getenv("KAFKA_BROKERS"), ",")...),
		kgo.ConsumerGroup(os.Getenv("KAFKA_GROUP")),
		kgo.ConsumeTopics(os.Getenv("ORDERS_TOPIC")),
		kgo.DefaultProduceTopic(os.Getenv("ENRICHED_TOPIC")),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.ProducerLinger(200*time.Millisecond),
		kgo.MetadataMinAge(250*time.Millisecond),
		kgo.SessionTimeout(2*time.Second),
		kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.FetchMaxWait(200*time.Millisecond),
	)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	for {
		client.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
			client.Produce(ctx, &kgo.Record{Key: r.Key, Value: enrich(r.Value)}, func(_ *kgo.Record, err error) {
				if err != nil {
					log.Fatalf("write an order: %v", err)
				}
			})
		})
		if *fixed {
			if err := client.Flush(ctx); err != nil {
				log.Fatal(err)
			}
		}
		if err := client.CommitUncommittedOffsets(ctx); err != nil {
			log.Printf("commit: %v", err)
		}
		client.AllowRebalance()
	}
}

func enrich(value []byte) []byte {
	var out enriched
	if err := json.Unmarshal(value, &out.Order); err != nil {
		log.Fatalf("read an order: %v", err)
	}
	out.Fee = out.Order.Cents / 50
	value, _ = json.Marshal(out) // it has only strings and numbers
	return value
}
