package workloads

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Using returns c with a client, written NAME or NAME@VERSION, wherever it names none.
func (c Config) Using(client string) (Config, error) {
	chosen, err := drivers.Parse(client)
	if err != nil || !chosen.Driven() {
		return c, err
	}
	if c.Application != nil {
		return c, errors.New("its application has a client library of its own")
	}
	c.Producers.Client = cmp.Or(c.Producers.Client, chosen)
	if c.Consumers = slices.Clone(c.Consumers); c.Consumers == nil {
		c.Consumers = []Group{{}}
	}
	for i := range c.Consumers {
		c.Consumers[i].Client = cmp.Or(c.Consumers[i].Client, chosen)
	}
	return c, nil
}

// Supported returns c without the properties that Unfit would refuse, since its clients lack them.
func (c Config) Supported() Config {
	c.Consumers = slices.Clone(c.Consumers)
	spec.DropUnsupported(&c.Producers, c.Consumers)
	return c
}

// Prepare builds the drivers that the workload needs and the cache lacks, and tells note of that.
// Start would do it too, with a cluster waiting.
func (c Config) Prepare(ctx context.Context, note func(string)) error {
	_, err := c.drivers(ctx, note)
	return err
}

func (c Config) drivers(ctx context.Context, note func(string)) (map[drivers.Client][]string, error) {
	clients, commands := []drivers.Client{c.Producers.Client}, map[drivers.Client][]string{}
	for _, g := range c.Consumers {
		clients = append(clients, g.Client)
	}
	for _, client := range slices.DeleteFunc(clients, func(c drivers.Client) bool { return !c.Driven() }) {
		var err error
		if commands[client], err = drivers.Provide(ctx, client, note); err != nil {
			return nil, err
		}
	}
	return commands, nil
}

// OnExternal returns c with sessions that a broker with Kafka's default settings accepts.
func (c Config) OnExternal() Config {
	const shortestSession = 6000
	if c.Application != nil {
		return c
	}
	_, resolved := c.resolved()
	c.Consumers = slices.Clone(c.Consumers)
	for i, g := range resolved {
		if i == len(c.Consumers) {
			c.Consumers = append(c.Consumers, Group{})
		}
		if session := &c.Consumers[i].Config.SessionTimeout; *session == 0 && g.Config.SessionTimeout != 0 {
			*session = shortestSession
		}
	}
	return c
}
