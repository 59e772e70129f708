// Command program stands for a user's service. It appends each record of its input to a file, as a line.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	drop := flag.Bool("drop", false, "leave out the tenth record")
	flag.Parse()
	path := filepath.Join(os.TempDir(), os.Getenv("ORDEAL_OUTPUT")+".jsonl")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Getenv("ORDEAL_BOOTSTRAP"), ",")...),
		kgo.ConsumerGroup(os.Getenv("ORDEAL_GROUP")),
		kgo.ConsumeTopics(os.Getenv("ORDEAL_INPUT")),
	)
	if err != nil {
		log.Fatal(err)
	}
	for count := 0; ; {
		for r := range client.PollFetches(context.Background()).RecordsAll() {
			count++
			if *drop && count == 10 {
				continue
			}
			if _, err := file.Write(append(r.Value, '\n')); err != nil {
				log.Fatal(err)
			}
		}
	}
}
