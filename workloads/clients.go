package workloads

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
)

// Using returns c with a client, written as for --client, wherever it names none.
func (c Config) Using(client string) (Config, error) {
	chosen, err := drivers.Parse(client)
	if err != nil || !chosen.Driven() {
		return c, err
	}
	if c.Application != nil {
		return c, errors.New("its application has a client library of its own")
	}
	c.Producers = c.Producers.Entries()
	for i := range c.Producers {
		c.Producers[i].Client = cmp.Or(c.Producers[i].Client, chosen)
	}
	c.Consumers = slices.Clone(c.Consumers)
	if c.Consumers == nil {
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
	c.Producers = c.Producers.Entries()
	c.Producers.DropUnsupported(c.Consumers)
	return c
}

// Prepare builds the drivers that the workload needs and the cache lacks, and tells note of that.
// Start would do it too, with a cluster waiting.
func (c Config) Prepare(ctx context.Context, note func(string)) error {
	_, err := c.drivers(ctx, note)
	return err
}

func (c Config) drivers(ctx context.Context, note func(string)) (map[drivers.Client][]string, error) {
	commands := map[drivers.Client][]string{}
	for _, use := range c.DriverUses() {
		command, err := drivers.Provide(ctx, use.Client, note)
		if err != nil {
			return nil, err
		}
		commands[use.Client] = command
	}
	return commands, nil
}

// DriverUses lists each way in which the workload uses a driver. Nothing else is ever started as one.
func (c Config) DriverUses() (uses []drivers.Use) {
	producers, groups := c.resolved()
	for _, p := range producers {
		if p.Client.Driven() {
			uses = append(uses, p.DriverUses()...)
		}
	}
	for _, g := range groups {
		if g.Client.Driven() {
			uses = append(uses, g.DriverUse())
		}
	}
	return uses
}

// DriverCommands lists, once each, the commands of the user's own drivers. They need the same consent
// as any other program that a scenario names. Prepare does not execute them.
func (c Config) DriverCommands() (commands [][]string) {
	seen := map[drivers.Client]bool{}
	for _, use := range c.DriverUses() {
		if use.Client.IsExec() && !seen[use.Client] {
			seen[use.Client] = true
			commands = append(commands, []string{use.Client.Path()})
		}
	}
	return commands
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
		given := &c.Consumers[i].Config
		if given.SessionTimeout == 0 && g.Config.SessionTimeout != 0 {
			given.SessionTimeout = shortestSession
		}
	}
	return c
}
