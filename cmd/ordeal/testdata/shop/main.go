// Command shop is a service for the tests. It copies its input to its output, or with -serve writes what is POSTed to
// it. Its client has the library's defaults, but for a quicker heartbeat. Each flag gives it a habit.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	input  = flag.String("input", os.Getenv("ORDEAL_INPUT"), "the topic that it reads")
	output = flag.String("output", os.Getenv("ORDEAL_OUTPUT"), "the topic that it writes")
	group  = flag.String("group", os.Getenv("ORDEAL_GROUP"), "its group")

	lose     = flag.String("lose", "", "drop the record with this id")
	filter   = flag.Bool("filter", false, "pass only the workload's keys, with positive amounts")
	mangle   = flag.Bool("mangle", false, "write an error in place of a record whose key is not the workload's")
	late     = flag.Duration("late", 0, "commit or answer first, and write so much later")
	commit   = flag.Bool("commit", true, "commit offsets")
	txn      = flag.Bool("txn", false, "write and commit in a transaction")
	shutdown = flag.String("shutdown", "finish", "on SIGTERM: finish the batch, drop one, or ignore the signal")
	serve    = flag.Bool("serve", false, "be a gateway")
)

type order struct {
	ID, Key string
	Amount  int
}

func main() {
	flag.Parse()
	options := []kgo.Opt{kgo.SeedBrokers(strings.Split(os.Getenv("ORDEAL_BOOTSTRAP"), ",")...)}
	if *serve {
		gateway(must(kgo.NewClient(append(options, kgo.DefaultProduceTopic(*input))...)))
	}
	options = append(options, kgo.DefaultProduceTopic(*output), kgo.ConsumerGroup(*group), kgo.ConsumeTopics(*input),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.HeartbeatInterval(100*time.Millisecond),
		kgo.FetchMaxWait(100*time.Millisecond))
	if *txn {
		id := kgo.TransactionalID(*group + os.Getenv("ORDEAL_INSTANCE"))
		transact(must(kgo.NewGroupTransactSession(append(options, id)...)))
	}
	relay(must(kgo.NewClient(append(options, kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll())...)))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func outputs(fetches kgo.Fetches) (records []*kgo.Record) {
	for r := range fetches.RecordsAll() {
		var o order
		must(0, json.Unmarshal(r.Value, &o))
		if *mangle && !strings.HasPrefix(o.Key, "k") {
			r.Value = []byte(`{"error": "no such account"}`)
		}
		if o.ID != *lose && (!*filter || o.Amount > 0 && strings.HasPrefix(o.Key, "k")) {
			records = append(records, &kgo.Record{Key: r.Key, Value: r.Value})
		}
	}
	return records
}

// writer returns what writes records: at once, or in order after -late.
func writer(client *kgo.Client) func(...*kgo.Record) {
	if *late == 0 {
		return func(records ...*kgo.Record) { must(0, client.ProduceSync(context.Background(), records...).FirstErr()) }
	}
	queue := make(chan *kgo.Record, 100_000)
	go func() {
		for r := range queue {
			time.Sleep(time.Until(r.Timestamp.Add(*late)))
			client.Produce(context.Background(), r, nil)
		}
	}()
	return func(records ...*kgo.Record) {
		for _, r := range records {
			r.Timestamp = time.Now()
			queue <- r
		}
	}
}

func relay(client *kgo.Client) {
	ctx := context.Background()
	signaled, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	write := writer(client)
	for stopping := false; !stopping; {
		bounded, cancel := context.WithTimeout(ctx, time.Second)
		stopping = signaled.Err() != nil && *shutdown != "ignore"
		records := outputs(client.PollFetches(bounded))
		cancel()
		if !stopping || *shutdown != "drop" {
			write(records...)
		}
		if *commit {
			if err := client.CommitUncommittedOffsets(ctx); err != nil {
				log.Print(err)
			}
		}
		client.AllowRebalance()
	}
	client.Close()
}

func transact(session *kgo.GroupTransactSession) {
	for ctx := context.Background(); ; {
		records := outputs(session.PollFetches(ctx))
		must(0, session.Begin())
		err := session.ProduceSync(ctx, records...).FirstErr()
		must(session.End(ctx, err == nil))
	}
}

func gateway(client *kgo.Client) {
	write := writer(client)
	handler := func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		var o order
		if cmp.Or(err, json.Unmarshal(body, &o)) != nil {
			w.WriteHeader(http.StatusBadRequest)
		} else if o.ID != *lose {
			write(&kgo.Record{Key: []byte(o.Key), Value: body})
		}
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("ORDEAL_PORT"), http.HandlerFunc(handler)))
}
