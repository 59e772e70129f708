package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

func (g *Group) resolveCommit(path string) error {
	asked := g.Config.AutoCommit
	if asked != nil && *asked || g.Defaults == Library {
		g.Commit = cmp.Or(g.Commit, Auto)
	}
	g.Commit = cmp.Or(g.Commit, AfterProcessing)
	g.Config.AutoCommit = new(g.Commit == Auto)
	return firstBroken(path,
		rule{asked != nil && *asked != *g.Config.AutoCommit, "config.enable.auto.commit",
			fmt.Sprintf("it contradicts commit: %s: leave one of them out", g.Commit)},
	)
}

func (g *Group) resolveProtocol(path string) error {
	c := &g.Config
	c.MaxPollInterval = cmp.Or(c.MaxPollInterval, defaultPollInterval)
	c.FetchMaxBytes = cmp.Or(c.FetchMaxBytes, defaultFetchBytes)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, defaultRequestTimeout)

	manual := g.Membership == Manual
	kip848 := c.Protocol == NewProtocol
	classic := !manual && !kip848 && !g.Shares()
	why := "with group.protocol: consumer the broker decides this: leave it out"
	if manual {
		why = "with membership: manual nobody joins a group: leave it out"
	}
	if g.Shares() {
		why = "in a share group the broker decides this: leave it out"
	}
	err := firstBroken(path+".config",
		rule{(manual || g.Shares()) && kip848, "group.protocol", why},
		rule{!classic && c.Assignor != "", "partition.assignment.strategy", why},
		rule{!classic && c.SessionTimeout != 0, "session.timeout.ms", why},
		rule{!classic && c.Heartbeat != 0, "heartbeat.interval.ms", why},
		rule{!kip848 && c.RemoteAssignor != "", "group.remote.assignor",
			"only KIP-848 has one: set group.protocol to consumer, or use partition.assignment.strategy"},
	)
	if kip848 {
		c.RemoteAssignor = cmp.Or(c.RemoteAssignor, "uniform")
	}
	if !classic {
		return err
	}
	c.Assignor = cmp.Or(c.Assignor, g.usualAssignor())
	c.SessionTimeout = cmp.Or(c.SessionTimeout, 2000)
	c.Heartbeat = cmp.Or(c.Heartbeat, 200)
	return cmp.Or(err, firstBroken(path+".config",
		rule{c.Heartbeat >= c.SessionTimeout, "heartbeat.interval.ms",
			fmt.Sprintf("it must be below session.timeout.ms, which is %d: lower it", c.SessionTimeout)},
	))
}

// usualAssignor is range, or else the first of the classic protocol that the group's library has.
func (g *Group) usualAssignor() Assignor {
	has := g.Client.Manifest().Consumer.Assignors
	if g.Defaults == Library || slices.Contains(has, string(Range)) || has[0] == NewProtocol {
		return Range
	}
	return Assignor(has[0])
}

func (g *Group) checkCombination(path string) error {
	const noSink = "a group with an output has no sink: "
	hasOutput := g.Output != ""
	transactional := g.Commit == Transactional
	return firstBroken(path,
		rule{transactional && !hasOutput, "commit",
			"a transactional commit needs an output to commit with: add output, or use in-sink"},
		rule{g.Commit == InSink && hasOutput, "commit",
			noSink + "use transactional"},
		rule{g.Sink != None && hasOutput, "sink",
			noSink + "give the sink to a group that reads the output"},
		rule{g.Deduplicate && hasOutput, "deduplicate",
			noSink + "deduplicate in a group that reads the output"},
		rule{g.OnFailure == RetryTopic && hasOutput, "on-failure",
			noSink + "nothing would go to a retry topic, so use pause"},
		rule{(transactional || g.Commit == InSink) && g.Processing != Inline, "processing",
			"commit: " + g.Commit + " stores each offset with its effect, which a pool cannot do in order: use inline"},
		rule{transactional && g.Membership == Manual, "membership",
			"a transactional commit is fenced by the group: use dynamic or static"},
		rule{transactional && g.Rewind != nil, "rewind",
			"a transactional consumer's position belongs to its transactions: leave it out"},
		rule{g.Unfenced && g.Commit != InSink, "unfenced",
			"only offsets in the sink are fenced there: set commit to in-sink, or leave it out"},
		rule{g.AbortPercent > 0 && !transactional, "abort-percent",
			"there are no transactions to abort: set commit to transactional, or leave it out"},
	)
}

var label = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,31}$`)

func (g *Group) checkNames(path string, earlier []Group) error {
	const badLabel = "%q is not a label: write up to 32 letters, digits and hyphens"
	nameTaken := slices.ContainsFunc(earlier, func(e Group) bool { return e.Name == g.Name })
	written := func(topic string) bool {
		return slices.ContainsFunc(earlier, func(e Group) bool { return e.Output == topic })
	}
	return firstBroken(path,
		rule{!label.MatchString(g.Name), "name",
			fmt.Sprintf(badLabel, g.Name)},
		rule{nameTaken, "name",
			fmt.Sprintf("another group is called %q: rename one", g.Name)},
		rule{g.Output != "" && !label.MatchString(g.Output), "output",
			fmt.Sprintf(badLabel, g.Output)},
		rule{g.Output != "" && written(g.Output), "output",
			fmt.Sprintf("another group writes %q: give each an output of its own", g.Output)},
		rule{g.Input != "" && !written(g.Input), "input",
			fmt.Sprintf("no earlier group has the output %q: "+
				"list its writer first, or leave input out to read the producers' topic", g.Input)},
	)
}
