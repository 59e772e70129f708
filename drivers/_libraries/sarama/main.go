// The driver of sarama: an AsyncProducer, and a ConsumerGroup.
package main

import (
	"errors"
	"time"

	"github.com/IBM/sarama"

	"driver/protocol"
)

func main() {
	protocol.Serve(protocol.Library{
		Name: "sarama", NewProducer: newProducer, NewConsumer: newConsumer, NewTransactor: newTransactor,
	})
}

func configure(s protocol.Settings) *sarama.Config {
	c := sarama.NewConfig()
	c.Version, c.ClientID = sarama.V2_8_0_0, s["client.id"]
	c.Metadata.RefreshFrequency = s.Millis("metadata.max.age.ms", c.Metadata.RefreshFrequency)
	c.Metadata.Retry.Backoff = s.Millis("retry.backoff.ms", c.Metadata.Retry.Backoff)
	return c
}

// retryOpen waits out a fault that is active while a client starts, which sarama does not.
func retryOpen[T any](open func() (T, error)) (T, error) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		opened, err := open()
		var invalid sarama.ConfigurationError
		if err == nil || errors.As(err, &invalid) || time.Now().After(deadline) {
			return opened, err
		}
	}
}
