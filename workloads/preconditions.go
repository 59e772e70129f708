package workloads

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Each method in this file returns nil if the workload gives a fault something to hit. Otherwise its error is a
// clause that can follow "because", and says what to change.

var (
	errNoGroup = errors.New("there is no consumer group: add one under consumers")
	errNoSink  = errors.New("only consumers have a sink and a way to handle failures, " +
		"and an application takes their place")
)

// CheckCrashConsumer is the precondition of Load.CrashConsumer.
func (c Config) CheckCrashConsumer() error { return c.checkAnyConsumer(checkCrash) }

// CheckFreezeConsumer is the precondition of Load.FreezeConsumer.
func (c Config) CheckFreezeConsumer() error { return c.checkAnyConsumer(checkFreeze) }

// CheckScaleConsumers is the precondition of Load.ScaleConsumers.
func (c Config) CheckScaleConsumers() error { return c.checkAnyConsumer(checkScale) }

// CheckFailSink is the precondition of Load.FailSink.
func (c Config) CheckFailSink() error {
	if c.Application != nil {
		return errNoSink
	}
	return c.checkAnyConsumer(checkSink)
}

// CheckSendUndecodable is the precondition of Load.SendUndecodable.
func (c Config) CheckSendUndecodable() error {
	if c.Application != nil {
		return errNoSink
	}
	_, groups := c.resolved()
	if len(groups) == 0 {
		return errNoGroup
	}
	for _, g := range groups {
		if g.Input == "" && g.OnFailure != spec.Replay && g.OnFailure != spec.Skip {
			return fmt.Errorf("the group %s would retry a record that it cannot decode for ever: "+
				"set its on-failure to replay or skip", g.Name)
		}
	}
	return nil
}

// CheckGroupCoordinator returns nil if some consumer talks to a group coordinator.
func (c Config) CheckGroupCoordinator() error {
	_, groups := c.resolved()
	if c.Application == nil && !slices.ContainsFunc(groups, usesCoordinator) {
		return errors.New("no group joins or commits through a coordinator: change membership or commit")
	}
	return nil
}

// CheckTransactions returns nil if the producers or a group use transactions.
func (c Config) CheckTransactions() error {
	producers, groups := c.resolved()
	transactional := func(g Group) bool { return g.Commit == spec.Transactional }
	if producers.Transactions == nil && !slices.ContainsFunc(groups, transactional) {
		return errors.New("nothing uses transactions: set producers.transactions, or a group's commit to transactional")
	}
	return nil
}

// checkAnyConsumer returns nil if there is an application or a group that passes check, and otherwise the last
// group's error.
func (c Config) checkAnyConsumer(check func(Group) error) error {
	if c.Application != nil {
		return nil
	}
	_, groups := c.resolved()
	err := errNoGroup
	for _, g := range groups {
		err = check(g)
		if err == nil {
			break
		}
	}
	return err
}

func checkCrash(g Group) error {
	if g.Spared {
		return fmt.Errorf("the group %s is spared, and no other can take the fault: leave spared out", g.Name)
	}
	return nil
}

func checkScale(g Group) error {
	if !g.Spared && g.Membership == spec.Manual {
		return errors.New("with membership: manual no partition ever moves to another member: use dynamic or static")
	}
	return checkCrash(g)
}

func checkFreeze(g Group) error {
	if err := checkScale(g); err != nil {
		return err
	}
	if g.Count < 2 {
		return errors.New("a frozen consumer needs another to take its partitions: set count to 2 or more")
	}
	return nil
}

func checkSink(g Group) error {
	if !g.Spared && g.Output != "" {
		return errors.New("a group with an output has no sink: add a group that reads the output")
	}
	return checkCrash(g)
}

func usesCoordinator(g Group) bool {
	return g.Membership != spec.Manual || g.CommitsToKafka()
}
