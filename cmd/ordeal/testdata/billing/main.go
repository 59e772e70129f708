// Command billing stands for a user's service. Its argument says what it does with each order. It commits after that.
package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	_ "modernc.org/sqlite"
)

type order struct {
	ID     string `json:"id"`
	Key    string `json:"key"`
	Amount int    `json:"amount"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	client := must(kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Getenv("ORDEAL_BOOTSTRAP"), ",")...),
		kgo.ConsumerGroup(os.Getenv("ORDEAL_GROUP")),
		kgo.ConsumeTopics(os.Getenv("ORDEAL_INPUT")),
		kgo.DefaultProduceTopic(os.Getenv("ORDEAL_OUTPUT")),
		kgo.DisableAutoCommit(),
		kgo.SessionTimeout(time.Second),
		kgo.HeartbeatInterval(100*time.Millisecond),
		kgo.ProducerLinger(0),
	))
	send := func(topic string, o order, value any) {
		r := &kgo.Record{Topic: topic, Key: []byte(o.Key), Value: must(json.Marshal(value))}
		must(client.ProduceSync(ctx, r).First())
	}
	handle := handler(os.Args[1], send)
	for {
		for r := range client.PollFetches(ctx).RecordsAll() {
			var o order
			must(0, json.Unmarshal(r.Value, &o))
			handle(o)
		}
		if err := client.CommitUncommittedOffsets(ctx); err != nil {
			log.Print(err)
		}
	}
}

func handler(job string, send func(topic string, o order, value any)) func(order) {
	switch job {
	case "double":
		return func(o order) { send("", o, order{o.ID, o.Key, 2 * o.Amount}) }
	case "sort": // it drops refunds, and dead-letters what is too large
		return func(o order) {
			if o.Amount > 80 {
				send("orders.DLT", o, o)
			} else if o.Amount > 0 {
				send("", o, o)
			}
		}
	case "sum-on-heap":
		totals := map[string]int{}
		return func(o order) {
			totals[o.Key] += o.Amount
			send("", o, totals[o.Key])
		}
	case "book":
		return bookkeeper()
	}
	return func(o order) { charge(o, job == "charge-once") }
}

// bookkeeper books each order once, whatever is delivered again.
func bookkeeper() func(order) {
	db := must(sql.Open("sqlite", os.Getenv("DB")+"?_pragma=busy_timeout(5000)&_pragma=synchronous(off)"))
	must(db.Exec("create table if not exists payments (id text primary key, account text, dollars real)"))
	return func(o order) {
		must(db.Exec("insert or ignore into payments values (?, ?, ?)", o.ID, o.Key, float64(o.Amount)/100))
	}
}

// charge calls until it is answered.
func charge(o order, idempotent bool) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		body := bytes.NewReader(must(json.Marshal(o)))
		request := must(http.NewRequest(http.MethodPost, os.Getenv("ORDEAL_RECEIVER")+"/charges", body))
		if idempotent {
			request.Header.Set("Idempotency-Key", fmt.Sprint("order-", o.ID))
		}
		if answer, err := http.DefaultClient.Do(request); err == nil {
			_ = answer.Body.Close()
			if answer.StatusCode == http.StatusOK {
				return
			}
		}
	}
}
