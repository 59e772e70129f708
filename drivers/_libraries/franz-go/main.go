// The driver of franz-go, for versions other than the one that Ordeal is built with.
package main

import (
	"math"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"driver/protocol"
)

func main() {
	protocol.Serve(protocol.Library{
		Name: "franz-go", NewProducer: newProducer, NewConsumer: newConsumer, NewTransactor: newTransactor,
	})
}

// timers maps properties to the options that take their milliseconds.
type timers = map[string]func(time.Duration) kgo.Opt

// common returns the options of every client, and those of the timers that are given.
func common(s protocol.Settings, given timers) (opts []kgo.Opt) {
	given["metadata.max.age.ms"] = kgo.MetadataMaxAge
	given["retry.backoff.ms"] = func(d time.Duration) kgo.Opt {
		return kgo.RetryBackoffFn(func(int) time.Duration { return d })
	}
	for name, option := range given {
		if _, set := s[name]; set {
			opts = append(opts, option(s.Millis(name, 0)))
		}
	}
	return append(opts, kgo.SeedBrokers(s.Servers()...), kgo.ClientID(s["client.id"]),
		// Twenty short back-offs would be over long before the library's own time limit, which its default ones reach.
		kgo.RequestRetries(math.MaxInt32),
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.WithLogger(logger{kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)}))
}

// logger reports offset resets, which some versions show nowhere else.
type logger struct{ kgo.Logger }

func (logger) Level() kgo.LogLevel { return kgo.LogLevelInfo }

func (l logger) Log(level kgo.LogLevel, message string, pairs ...any) {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i] == "partition" && strings.HasPrefix(message, "received OFFSET_OUT_OF_RANGE") {
			protocol.Reset(pairs[i+1])
		}
	}
	if level <= l.Logger.Level() {
		l.Logger.Log(level, message, pairs...)
	}
}

func timer[O kgo.Opt](option func(time.Duration) O) func(time.Duration) kgo.Opt {
	return func(d time.Duration) kgo.Opt { return option(d) }
}
