// Command queue stands for a user's service in a share group. It copies each record, and accepts it after that, or
// with the argument accepts-first, before.
package main

import (
	"context"
	"log"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	ctx := context.Background()
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Getenv("ORDEAL_BOOTSTRAP"), ",")...),
		kgo.ShareGroup(os.Getenv("ORDEAL_GROUP")),
		kgo.ConsumeTopics(os.Getenv("ORDEAL_INPUT")),
		kgo.DefaultProduceTopic(os.Getenv("ORDEAL_OUTPUT")),
		kgo.FetchMaxWait(100*time.Millisecond),
		kgo.ProducerLinger(0),
	)
	if err != nil {
		log.Fatal(err)
	}
	accept := func(records []*kgo.Record) {
		for _, r := range records {
			r.Ack(kgo.AckAccept)
		}
		if err := client.FlushAcks(ctx); err != nil {
			log.Print(err)
		}
	}
	acceptsFirst := os.Args[1] == "accepts-first"
	for {
		records := client.PollFetches(ctx).Records()
		if acceptsFirst {
			accept(records)
		}
		time.Sleep(200 * time.Millisecond) // its work
		var copies []*kgo.Record
		for _, r := range records {
			copies = append(copies, &kgo.Record{Key: r.Key, Value: r.Value})
		}
		if err := client.ProduceSync(ctx, copies...).FirstErr(); err != nil {
			log.Fatal(err)
		}
		if !acceptsFirst {
			accept(records)
		}
	}
}
