// The toy driver. Package protocol reads the commands, so a driver only adapts its library.
package main

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kgo"

	"driver/protocol"
)

func main() {
	protocol.Serve(protocol.Library{Name: "franz-go", NewProducer: newProducer, NewConsumer: newConsumer})
}

type producer struct {
	client *kgo.Client
	// hasOffsets is false with acks=0, where the library makes offsets up.
	hasOffsets bool
}

// newProducer honours each property that the manifest does not list under lacks.
func newProducer(s protocol.Settings, topic string) (protocol.Producer, error) {
	acks := map[int]kgo.Acks{-1: kgo.AllISRAcks(), 0: kgo.NoAck(), 1: kgo.LeaderAck()}
	opts := []kgo.Opt{
		kgo.SeedBrokers(s.Servers()...), kgo.ClientID(s["client.id"]), kgo.DefaultProduceTopic(topic),
		kgo.RequiredAcks(acks[s.Int("acks", -1)]),
	}
	if retries := s.Int("retries", -1); retries >= 0 {
		opts = append(opts, kgo.RecordRetries(retries))
	}
	if s["enable.idempotence"] == "false" {
		inFlight := s.Int("max.in.flight.requests.per.connection", 1)
		opts = append(opts, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(inFlight))
	}
	client, err := kgo.NewClient(opts...)
	return producer{client, s["acks"] != "0"}, err
}

func (p producer) Send(id string, key, value []byte) {
	p.client.Produce(context.Background(), &kgo.Record{Key: key, Value: value}, func(r *kgo.Record, err error) {
		if !p.hasOffsets {
			r.Offset = -1
		}
		protocol.Ended(id, r.Partition, r.Offset, err)
	})
}

func (producer) Begin() error { return errors.ErrUnsupported }

func (producer) End(bool) error { return errors.ErrUnsupported }

func newConsumer(protocol.Settings, string) (protocol.Consumer, error) {
	return nil, errors.New("the toy has no consumer")
}
