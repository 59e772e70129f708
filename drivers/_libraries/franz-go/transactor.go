package main

import (
	"context"
	"log"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"driver/protocol"
)

// transactor is a GroupTransactSession, which commits all that was polled and goes back after an abort.
type transactor struct {
	consumer
	output  producer
	session *kgo.GroupTransactSession
}

func newTransactor(s protocol.Settings, topic string, output protocol.Output) (protocol.Transactor, error) {
	opts := append(producerOptions(output.Settings, output.Topic), consumerOptions(s, topic)...)
	opts = append(opts, kgo.RequireStableFetchOffsets()) // it is needed before v1.21.0
	session, err := kgo.NewGroupTransactSession(opts...)
	if err != nil {
		return nil, err
	}
	client := session.Client()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if _, _, err := client.ProducerID(ctx); err != nil {
		log.Print(err) // Begin tries again
	}
	return transactor{consumer{client, topic, s.Int("max.poll.records", 500)}, producer{client, true}, session}, nil
}

func (t transactor) Send(id string, key, value []byte) { t.output.Send(id, key, value) }

// Begin lets rebalances go on. The session aborts if one comes, and its End could wait for one that is blocked.
func (t transactor) Begin() error {
	t.client.AllowRebalance()
	return t.session.Begin()
}

func (t transactor) CommitTransaction(map[int32]int64) error {
	committed, err := t.session.End(context.Background(), kgo.TryCommit)
	if err == nil && !committed {
		return protocol.Aborted("the session chose to abort, as it does after a rebalance")
	}
	return err
}

func (t transactor) AbortTransaction() error {
	_, err := t.session.End(context.Background(), kgo.TryAbort)
	return err
}
