package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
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
func (c Config) CheckCrashConsumer(group string, aimed bool) error {
	if aimed && c.Application == nil {
		return errors.New("aim is for an application, and Ordeal's own consumers always die at their weakest moment: " +
			"leave it out")
	}
	return c.checkAnyConsumer(group, checkCrash, checkReads)
}

// CheckFreezeConsumer is the precondition of Load.FreezeConsumer.
func (c Config) CheckFreezeConsumer(group string) error {
	return c.checkAnyConsumer(group, checkFreeze, checkReads)
}

// CheckRestartConsumers is the precondition of Load.RestartConsumers.
func (c Config) CheckRestartConsumers(group string) error {
	return c.checkAnyConsumer(group, checkCrash, anyStage)
}

// CheckScaleConsumers is the precondition of Load.ScaleConsumers.
func (c Config) CheckScaleConsumers(group string) error {
	return c.checkAnyConsumer(group, checkScale, checkReads)
}

// CheckFailSink is the precondition of Load.FailSink.
func (c Config) CheckFailSink(group string) error {
	return c.checkAnyConsumer(group, checkSink, func(Application) error { return errNoSink })
}

// CheckDeleteOffsets is the precondition of Load.DeleteOffsets.
func (c Config) CheckDeleteOffsets(group string) error {
	return c.checkAnyConsumer(group, checkOffsets, checkStageOffsets)
}

// CheckWritesAtMost returns nil if a load of this duration puts no more than so many bytes into all its topics.
func (c Config) CheckWritesAtMost(bytes int64, duration time.Duration) error {
	const overhead = 100 // of a record that has a batch to itself
	producers, _ := c.resolved()
	rate, recordSize := producers.Rate(), producers.Shared().RecordSize
	written := float64(rate) * duration.Seconds() * float64(len(c.Topics(anyRun))*(recordSize+overhead))
	if rate == spec.Unlimited || written > float64(bytes) {
		return fmt.Errorf("the load writes more than %d MB: lower the rate, the record size or the duration", bytes>>20)
	}
	return nil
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
		if g.Input == "" && g.OnFailure != spec.Replay && !g.GivesUp() {
			return fmt.Errorf("the group %s would retry a record that it cannot decode for ever: "+
				"set its on-failure to replay or skip", g.Name)
		}
	}
	return nil
}

// CheckGroupCoordinator returns nil if some consumer talks to a group coordinator.
func (c Config) CheckGroupCoordinator() error {
	_, groups := c.resolved()
	if !slices.ContainsFunc(c.Application, Application.HasEffects) && !slices.ContainsFunc(groups, usesCoordinator) {
		return errors.New("no group joins or commits through a coordinator: change membership or commit")
	}
	return nil
}

// CheckShareGroup returns nil if a group or a service is a share group.
func (c Config) CheckShareGroup() error {
	if !c.SharesGroups() {
		return errors.New("no group is a share group")
	}
	return nil
}

// CheckTransactions returns nil if the producers or a group use transactions.
func (c Config) CheckTransactions() error {
	producers, groups := c.resolved()
	transactional := func(g Group) bool { return g.Commit == spec.Transactional }
	if !producers.Transactional() && !slices.ContainsFunc(groups, transactional) {
		return errors.New("nothing uses transactions: set producers.transactions, or a group's commit to transactional")
	}
	return nil
}

// checkAnyConsumer returns nil if a group or a stage passes its check, and otherwise the last one's error. Unless name
// is empty, only the one with that name counts.
func (c Config) checkAnyConsumer(name string, checkGroup func(Group) error, checkStage func(Application) error) error {
	var names []string
	var errs []error
	_, groups := c.resolved()
	for _, g := range groups {
		names = append(names, g.Name)
		if groupIsNamed(g, name) {
			errs = append(errs, checkGroup(g))
		}
	}
	for _, a := range c.Application {
		names = append(names, cmp.Or(a.Name, a.Group, unnamedStage))
		if stageIsNamed(a, name) {
			errs = append(errs, checkStage(a))
		}
	}
	switch {
	case len(names) == 0:
		return errNoGroup
	case len(errs) == 0:
		return fmt.Errorf("no group or stage is named %s: write one of %s",
			spelling.Quote(name), strings.Join(names, ", "))
	case slices.Contains(errs, nil):
		return nil
	}
	return errs[len(errs)-1]
}

// unnamedStage is what a fault's `group` calls an application that has no name.
const unnamedStage = "application"

func groupIsNamed(g Group, name string) bool { return name == "" || name == g.Name }

func stageIsNamed(a Application, name string) bool {
	return name == "" || name == cmp.Or(a.Name, unnamedStage) || name == a.Group
}

func anyStage(Application) error { return nil }

func checkReads(a Application) error {
	if a.Drive != nil {
		return errors.New(a.Label() + " is driven, and so is a producer: use crash-producer or restart-consumers")
	}
	return nil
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

func checkOffsets(g Group) error {
	if !g.Spared && !g.CommitsToKafka() {
		return fmt.Errorf("the group %s commits no offsets to Kafka: change its commit or group-type", g.Name)
	}
	return checkCrash(g)
}

func checkStageOffsets(a Application) error {
	if a.Shares() {
		return errors.New(a.Label() + " is in a share group, which commits no offsets")
	}
	return checkReads(a)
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
