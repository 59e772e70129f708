// Command habits is a small service with at most one bad habit, which its argument names. It leaves every setting
// that the habit does not need at the library's default.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type service struct {
	*kgo.Client
	habit string
	// stopping ends at SIGTERM.
	stopping context.Context
	totals   map[string]int
}

func main() {
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	s := &service{habit: os.Args[1], stopping: stopping, totals: map[string]int{}}
	var err error
	s.Client, err = kgo.NewClient(s.options()...)
	if err != nil {
		log.Fatal(err)
	}
	defer s.CloseAllowingRebalance()
	if strings.HasPrefix(s.habit, "gateway") {
		s.serve()
	}
	for s.stopping.Err() == nil {
		s.handle(s.poll())
		s.AllowRebalance()
	}
}

func (s *service) options() []kgo.Opt {
	options := []kgo.Opt{kgo.SeedBrokers(strings.Split(os.Getenv("ORDEAL_BOOTSTRAP"), ",")...)}
	switch s.habit {
	case "ignores-errors":
		options = append(options, kgo.DisableIdempotentWrite(), kgo.RecordRetries(0))
	case "no-idempotence":
		options = append(options, kgo.DisableIdempotentWrite())
	case "acks-1":
		options = append(options, kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.LeaderAck()))
	}
	if strings.HasPrefix(s.habit, "gateway") {
		return options
	}
	return append(options, kgo.ConsumerGroup(os.Getenv("ORDEAL_GROUP")), kgo.ConsumeTopics(os.Getenv("ORDEAL_INPUT")),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll())
}

func (s *service) handle(batch []*kgo.Record) {
	if s.habit == "commits-first" {
		s.commit(batch)
	}
	switch s.habit {
	case "drops-at-shutdown":
		if s.stopping.Err() == nil {
			s.send(batch...)
		}
	case "does-not-wait":
		for _, r := range batch {
			s.Produce(context.Background(), output(r), nil)
		}
	case "pool", "keyed-pool":
		s.inWorkers(batch)
	case "calls", "calls-with-key":
		for _, r := range batch {
			s.call(r)
		}
	case "sums-on-heap":
		s.sum(batch)
	default:
		s.send(batch...)
	}
	if s.habit != "commits-first" {
		s.commit(batch)
	}
}

func (s *service) commit(batch []*kgo.Record) {
	if err := s.CommitRecords(context.Background(), batch...); err != nil {
		log.Print(err)
	}
}

// poll waits a little even after SIGTERM, as a loop that only then looks at its flag does.
func (s *service) poll() []*kgo.Record {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	return s.PollRecords(ctx, 200).Records()
}
