package audit

import (
	"cmp"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
)

func (m *model) readConsumer(v *values) {
	m.readCommit(v)
	m.readOffsetReset(v)
	m.isolation = v.oneOf(isolation, m.library.Defaults.Isolation, "read_committed", "read_uncommitted")
	m.static = v.present("group.instance.id")
	m.consumerConfig = map[string]any{
		offsetReset:               m.reset,
		isolation:                 m.isolation,
		"max.poll.records":        v.number("max.poll.records", 500, limits{valid: 1, low: 10, high: 100_000}),
		"auto.commit.interval.ms": v.number("auto.commit.interval.ms", 5000, limits{low: 10, high: 1000}),
	}
	m.readAssignor(v)
}

func (m *model) readCommit(v *values) {
	automatic := v.boolean(autoCommit, true)
	storesOffsets := v.boolean(offsetStore, true)
	if !automatic || !storesOffsets {
		m.commit = cmp.Or(m.Commit, afterProcessing)
		if automatic {
			m.rule("with enable.auto.offset.store=false, auto-commit commits only what the service has stored")
		}
		return
	}
	m.commit = auto
	if m.Commit != "" {
		m.rule("auto-commit is on, so it commits whatever --commit says")
	}
	m.commitsEarly = m.library.Consumer.AutoCommit != drivers.CommitsProcessed
	if m.commitsEarly {
		m.rule("%s counts a record as done once it is polled, so auto-commit may come before its processing",
			m.client.Name())
	}
}

func (m *model) readOffsetReset(v *values) {
	if strings.HasPrefix(v.text(offsetReset), "by_duration:") {
		m.reset = "latest"
		v.honoured[offsetReset] = "by_duration (run as latest)"
		return
	}
	m.reset = v.oneOf(offsetReset, m.library.Defaults.Reset,
		"earliest smallest beginning", "latest largest end", "none error")
	if m.reset == "none" { // The consumer stops where it has no offset, which skips nothing.
		m.reset = "earliest"
	}
}

// assignors gives a scenario's word for each of Kafka's, by its name without separators or "Assignor".
var assignors = map[string]string{
	"range": "range", "roundrobin": "round-robin", "sticky": "sticky", "cooperativesticky": "cooperative-sticky",
}

func (m *model) readAssignor(v *values) {
	if v.oneOf("group.protocol", "classic", "classic", "consumer") == "consumer" {
		m.consumerConfig["group.protocol"] = "consumer"
		m.consumerConfig["group.remote.assignor"] = v.oneOf("group.remote.assignor", "uniform", "uniform", "range")
		return
	}
	m.checkTimeouts(v)
	const name = "partition.assignment.strategy"
	first, _, _ := strings.Cut(v.text(name), ",")
	first = strings.TrimPrefix(strings.TrimSpace(first), "org.apache.kafka.clients.consumer.")
	first = strings.TrimSuffix(first, "assignor")
	assignor, found := assignors[strings.ReplaceAll(first, "-", "")]
	if found {
		v.honoured[name] = assignor
	} else if first != "" {
		v.cannotModel(name, allClaims, "an assignor of your own may leave a partition out, or give it to two members")
	}
	m.consumerConfig[name] = cmp.Or(assignor, m.library.Defaults.Assignor)
}

// checkTimeouts refuses those that the library would. A run has shorter ones of its own.
func (m *model) checkTimeouts(v *values) {
	const (
		sessionTimeout = "session.timeout.ms"
		heartbeat      = "heartbeat.interval.ms"
		pollInterval   = "max.poll.interval.ms"
	)
	refuse := func(name, relation string) {
		v.refuse(v.firstGiven(name, sessionTimeout), "%s is %s %s, so %s would not start",
			name, relation, sessionTimeout, m.library.Title)
	}
	session := v.asWritten(sessionTimeout, 45_000)
	switch rules := m.library.Validation; {
	case rules.RefusesLongHeartbeat && v.asWritten(heartbeat, 3000) >= session:
		refuse(heartbeat, "not below")
	case rules.RefusesShortPollInterval && v.asWritten(pollInterval, 300_000) < session:
		refuse(pollInterval, "below")
	}
}
