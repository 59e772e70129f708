package audit

import (
	"cmp"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
)

const (
	afterProcessing  = "after-processing"
	beforeProcessing = "before-processing"
	auto             = "auto"
)

func (m *model) readConsumer(r *reading) {
	d, library := m.defaults(), m.client.Name()
	automatic, stores := r.flag(autoCommit, !r.spring), r.flag("enable.auto.offset.store", true)
	if r.spring && !r.has(autoCommit) {
		m.rule("Spring turns auto-commit off, and commits after its listener has returned")
	}
	r.word("ack-mode", "", "batch", "record", "time", "count", "count_time count-time", "manual", "manual_immediate manual-immediate")
	switch m.commit = cmp.Or(m.Commit, afterProcessing); {
	case automatic && stores && m.Commit != "":
		m.rule("auto-commit is on, so it commits whatever --commit says")
		fallthrough
	case automatic && stores:
		m.commit, m.commitsEarly = auto, library == drivers.Librdkafka || library == drivers.KafkaGo
		if m.commitsEarly {
			m.rule("%s counts a record as done when it hands it out, so auto-commit may come before its processing", library)
		}
	case automatic:
		m.rule("with enable.auto.offset.store=false, auto-commit commits only what the service has stored")
	}
	if strings.HasPrefix(r.text(offsetReset), "by_duration:") {
		m.reset, r.honoured[offsetReset] = "latest", "by_duration (run as latest)"
	} else {
		// With none, a consumer stops where it has no offset. That skips nothing.
		m.reset = strings.Replace(r.word(offsetReset, d.Reset, "earliest smallest beginning", "latest largest end", "none error"), "none", "earliest", 1)
	}
	m.isolation, m.static = r.word(isolation, d.Isolation, "read_committed", "read_uncommitted"), r.present("group.instance.id")
	m.consumerConfig = map[string]any{
		offsetReset: m.reset, isolation: m.isolation, "max.poll.records": r.number("max.poll.records", 500, 1, 10, 100_000),
		"auto.commit.interval.ms": r.number("auto.commit.interval.ms", 5000, 0, 10, 1000),
	}
}

// checkTimeouts refuses those that the library would. A run has shorter ones of its own.
func (m *model) checkTimeouts(r *reading) {
	const sessionTimeout = "session.timeout.ms"
	blame := func(name string) string { return map[bool]string{true: name, false: sessionTimeout}[r.has(name)] }
	switch session := r.written(sessionTimeout, 45_000); {
	case m.client.Name() == drivers.Java && r.written("heartbeat.interval.ms", 3000) >= session:
		r.refuse(blame("heartbeat.interval.ms"), "heartbeat.interval.ms is not below %s, so Java would not start", sessionTimeout)
	case m.client.Name() == drivers.Librdkafka && r.written("max.poll.interval.ms", 300_000) < session:
		r.refuse(blame("max.poll.interval.ms"), "max.poll.interval.ms is below %s, so librdkafka would not start", sessionTimeout)
	}
}

func (m *model) readAssignor(r *reading) {
	if r.word("group.protocol", "classic", "classic", "consumer") == "consumer" {
		m.consumerConfig["group.protocol"] = "consumer"
		m.consumerConfig["group.remote.assignor"] = r.word("group.remote.assignor", "uniform", "uniform", "range")
		return
	}
	m.checkTimeouts(r)
	const name = "partition.assignment.strategy"
	first, _, _ := strings.Cut(r.text(name), ",")
	first = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(first), "org.apache.kafka.clients.consumer."), "assignor")
	assignor, found := map[string]string{"range": "range", "roundrobin": "round-robin", "sticky": "sticky", "cooperativesticky": "cooperative-sticky"}[marks.Replace(first)]
	if found {
		r.honoured[name] = assignor
	} else if first != "" {
		r.cannotModel(name, allClaims, "an assignor of your own may leave a partition out, or give it to two members")
	}
	m.consumerConfig[name] = cmp.Or(assignor, m.defaults().Assignor)
}
