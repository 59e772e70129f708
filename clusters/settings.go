package clusters

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
)

const minISR = "min.insync.replicas"

// On returns the topic with the defaults that it gets on a cluster filled in.
func (t Topic) On(s Spec) Topic {
	t.Replicas = cmp.Or(t.Replicas, min(3, s.Brokers))
	config := map[string]string{minISR: cmp.Or(s.Config[minISR], safeMinISR(t.Replicas))}
	maps.Copy(config, t.quickRemoval(s))
	maps.Copy(config, t.Config)
	t.Config = config
	return t
}

func safeMinISR(replicas int) string {
	if replicas >= 3 {
		return "2"
	}
	return "1"
}

// groupSettings let consumer groups form and fail over in seconds. kfake honours them too.
func groupSettings() map[string]string {
	return map[string]string{
		"group.min.session.timeout.ms":         "1000",
		"group.consumer.session.timeout.ms":    "3000",
		"group.consumer.heartbeat.interval.ms": "500",
	}
}

// brokerSettings are all that differ from Kafka's defaults. Ours only shorten waits, save memory, and replicate the
// internal topics and those that a service creates as far as the cluster allows; the spec's outrank them.
func (s Spec) brokerSettings(zooKeeper bool, o Options) map[string]string {
	replicas := strconv.Itoa(min(3, s.Brokers))
	settings := map[string]string{
		"auto.create.topics.enable":           "false",
		"replica.lag.time.max.ms":             "4000",
		"replica.fetch.backoff.ms":            "100",
		"replica.fetch.wait.max.ms":           "100",
		"unclean.leader.election.interval.ms": "1000",
		"log.cleaner.dedupe.buffer.size":      "2097152",
		"metrics.jmx.exclude":                 ".*",
		"metric.reporters":                    "",
		"num.network.threads":                 "2",

		"group.initial.rebalance.delay.ms":         "0",
		"group.consumer.min.session.timeout.ms":    "1000",
		"group.consumer.min.heartbeat.interval.ms": "100",

		minISR:                                     safeMinISR(s.Brokers),
		"default.replication.factor":               replicas,
		"offsets.topic.num.partitions":             "3",
		"offsets.topic.replication.factor":         replicas,
		"transaction.state.log.num.partitions":     "3",
		"transaction.state.log.replication.factor": replicas,
		"transaction.state.log.min.isr":            safeMinISR(s.Brokers),

		"transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
	}
	maps.Copy(settings, groupSettings())
	if zooKeeper {
		settings["zookeeper.session.timeout.ms"] = "4000"
		settings["zookeeper.connection.timeout.ms"] = "60000"
	} else {
		settings["broker.session.timeout.ms"] = "3000"
		settings["broker.heartbeat.interval.ms"] = "100"
		settings["controller.quorum.append.linger.ms"] = "1"
	}
	if len(s.Racks) > 0 { // it matters only to a client that names its rack
		settings["replica.selector.class"] = "org.apache.kafka.common.replica.RackAwareReplicaSelector"
	}
	if o.Removal {
		maps.Copy(settings, cleanerSettings())
		settings["log.retention.check.interval.ms"] = "200"
		settings["log.initial.task.delay.ms"] = "0"
	}
	if o.ShareGroups {
		maps.Copy(settings, shareSettings())
		settings["group.share.min.session.timeout.ms"] = "1000"
		settings["group.share.min.heartbeat.interval.ms"] = "100"
		settings["group.share.min.record.lock.duration.ms"] = "1000"
		settings["share.coordinator.state.topic.num.partitions"] = "3"
		settings["share.coordinator.state.topic.replication.factor"] = replicas
		settings["share.coordinator.state.topic.min.isr"] = safeMinISR(s.Brokers)
	}
	if o.Syncs || o.SmallDisks { // so that a broker meets its disk soon, however idle it is
		settings["replica.high.watermark.checkpoint.interval.ms"] = "500"
	}
	maps.Copy(settings, s.Config)
	return settings
}

// cleanerSettings and shareSettings are honoured by kfake too.
func cleanerSettings() map[string]string { return map[string]string{"log.cleaner.backoff.ms": "200"} }

func shareSettings() map[string]string {
	return map[string]string{
		"group.share.session.timeout.ms":      "3000",
		"group.share.heartbeat.interval.ms":   "500",
		"group.share.record.lock.duration.ms": "4000",
	}
}

// Flushing says when Kafka flushes the topic: "always", "never" (it is left to the operating system,
// and to a segment's roll), or "sometimes", where what was flushed cannot be told from outside.
func (t Topic) Flushing(s Spec) string {
	const never = "9223372036854775807"
	messages := cmp.Or(t.Config["flush.messages"], s.Config["log.flush.interval.messages"], never)
	interval := cmp.Or(t.Config["flush.ms"],
		s.Config["log.flush.interval.ms"], s.Config["log.flush.scheduler.interval.ms"], never)
	switch {
	case strings.TrimSpace(messages) == "1":
		return "always"
	case messages == never && interval == never:
		return "never"
	}
	return "sometimes"
}
