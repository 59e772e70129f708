// Command gateway is a small service to test. It takes orders over HTTP and writes them to a
// topic. It knows nothing of Ordeal.
//
// It answers as soon as it has handed an order to the producer, so a crash loses orders that it
// has accepted. With -fixed it answers after the acknowledgement.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type gateway struct {
	client *kgo.Client
	fixed  bool
}

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to serve")
	brokers := flag.String("brokers", "127.0.0.1:9092", "Kafka's bootstrap servers")
	topic := flag.String("topic", "orders", "the topic to write")
	fixed := flag.Bool("fixed", false, "answer after the acknowledgement")
	flag.Parse()
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(*brokers, ",")...), kgo.DefaultProduceTopic(*topic))
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: *listen, Handler: gateway{client, *fixed}, ReadHeaderTimeout: time.Second}
	log.Fatal(server.ListenAndServe())
}

func (g gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var order struct {
		Account string `json:"account"`
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err == nil {
		err = json.Unmarshal(body, &order)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	record := &kgo.Record{Key: []byte(order.Account), Value: body}
	if !g.fixed {
		g.client.Produce(context.Background(), record, nil)
		return
	}
	if err := g.client.ProduceSync(r.Context(), record).FirstErr(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}
