package spec

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/ordeal-harness/ordeal/drivers"
)

const (
	// saramaRetries stands for no limit: sarama allocates for each retry that it may make.
	saramaRetries = 10_000
	// librdkafka refuses a longer socket.timeout.ms, and a smaller fetch.max.bytes.
	librdkafkaTimeout, librdkafkaFetchBytes = 300_000, 1_000_000
	// franzGoCommitInterval is the shortest that franz-go takes.
	franzGoCommitInterval = 100
)

// fitToClient gives each property the value that the library will run with, or zero if it has no
// such setting. A scenario that asked for another value is refused: see Unsupported.
func (p *Producers) fitToClient() {
	switch c := &p.Config; p.Client.Name() {
	case drivers.KafkaGo:
		c.Idempotence, c.InFlight, c.DeliveryTimeout = new(false), 1, 0
	case drivers.Sarama:
		c.Retries, c.DeliveryTimeout = new(min(*c.Retries, saramaRetries)), 0
		if *c.Idempotence {
			c.InFlight = 1
		}
	case drivers.FranzGo:
		if *c.Idempotence {
			c.InFlight = 5
		}
	case drivers.Librdkafka:
		c.RequestTimeout = min(c.RequestTimeout, librdkafkaTimeout)
		if p.Transactions != nil { // nothing may outlast its transaction
			c.DeliveryTimeout = min(c.DeliveryTimeout, c.TransactionTimeout)
			c.RequestTimeout = min(c.RequestTimeout, c.TransactionTimeout)
		}
	}
}

// fitToClient is that of Producers, for a group.
func (g *Group) fitToClient() {
	c := &g.Config
	switch g.Client.Name() {
	case drivers.Sarama:
		c.FetchMaxBytes, c.RequestTimeout = 0, 0
	case drivers.KafkaGo:
		c.FetchMaxBytes, c.RequestTimeout, c.FetchMinBytes = 0, 0, min(c.FetchMinBytes, c.PartitionFetchBytes)
	case drivers.FranzGo:
		c.AutoCommitInterval = max(c.AutoCommitInterval, franzGoCommitInterval)
	case drivers.Librdkafka:
		c.MaxPollInterval = max(c.MaxPollInterval, c.SessionTimeout)
		c.RequestTimeout = min(c.RequestTimeout, librdkafkaTimeout)
		c.FetchMaxBytes = max(c.FetchMaxBytes, librdkafkaFetchBytes)
	}
	switch g.Client.Name() {
	case drivers.Sarama, drivers.KafkaGo, drivers.FranzGo: // these stay in their group however long a batch takes
		c.MaxPollInterval, c.RebalanceTimeout = 0, cmp.Or(c.RebalanceTimeout, usualPollInterval)
	default:
		c.RebalanceTimeout = 0
	}
}

// unsupported is a property that a scenario gives and its client would not run with.
type unsupported struct {
	// given is the field that holds it.
	given reflect.Value
	err   error
}

// findUnsupported takes sections as they were written.
func findUnsupported(p *Producers, groups []Group) (found []unsupported) {
	compare := func(path string, client drivers.Client, given, asked, effective any) {
		fields := reflect.ValueOf(given).Elem()
		for i := range fields.NumField() {
			want, got := reflect.ValueOf(asked).Field(i), reflect.ValueOf(effective).Field(i)
			if fields.Field(i).IsZero() || reflect.DeepEqual(want.Interface(), got.Interface()) {
				continue
			}
			why := "has no such setting"
			if !got.IsZero() {
				why = fmt.Sprintf("would run with %v, not %v", reflect.Indirect(got), reflect.Indirect(want))
			}
			found = append(found, unsupported{fields.Field(i), fmt.Errorf(
				"%s.config.%s: the %s client %s: leave it out, or choose another client",
				path, fields.Type().Field(i).Tag.Get("yaml"), cmp.Or(client.Name(), drivers.BuiltIn), why)})
		}
	}
	asked, askedGroups, err := withDefaults(*p, groups)
	if err != nil {
		return nil
	}
	effective, effectiveGroups, _ := Resolve(*p, groups)
	compare("producers", p.Client, &p.Config, asked.Config, effective.Config)
	for i, g := range groups {
		path := fmt.Sprintf("consumers.%d", i)
		compare(path, g.Client, &groups[i].Config, askedGroups[i].Config, effectiveGroups[i].Config)
	}
	return found
}

// Unsupported names the first property of these sections, as they were written, that its client
// would ignore or change. It returns nil if there is none.
func Unsupported(p Producers, groups []Group) error {
	if found := findUnsupported(&p, groups); len(found) > 0 {
		return found[0].err
	}
	return nil
}

// DropUnsupported clears each property that Unsupported would name.
func DropUnsupported(p *Producers, groups []Group) {
	for _, property := range findUnsupported(p, groups) {
		property.given.SetZero()
	}
}
