package cause

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/history"
)

// fromWire gives the cause that the checker found in the service's requests, with the fix in its library's words.
func (e evidence) fromWire() *Explanation {
	found := e.Cause
	x := &Explanation{Cause: found.Summary, Advice: generalAdvice(found)}
	for _, lib := range e.libraries(found.Process) {
		lines := lib.fixes[found.Code]
		if found.Code == causes.RepeatedBeforeCommit && found.Effect != "topic" {
			lines = lib.outside
		}
		if len(lines) > 0 {
			x.Fixes = append(x.Fixes, Fix{Role: history.RoleApplication, Library: lib.name, Settings: lines})
		}
	}
	return x
}

func generalAdvice(found *causes.Cause) string {
	if found.Code == causes.RepeatedBeforeCommit {
		switch found.Effect {
		case "topic":
			return "Commit the offsets in one Kafka transaction with the outputs, and any state too."
		case "http":
			return "Send the input's id as the call's Idempotency-Key. No Kafka transaction covers a call."
		case "sql":
			return "Store the input's id under a unique key, in the same database transaction as the effect, " +
				"and skip an id that is there (INSERT ... ON CONFLICT DO NOTHING)."
		}
		return "Store the input's id or offset atomically with the effect, and skip an input that is there."
	}
	return map[causes.Code]string{
		causes.CommitBeforeEffect: "Commit an offset only after its effect is done, and its sends are acknowledged.",
		causes.SendNotAwaited:     "Wait for each send's acknowledgement before its input is committed.",
		causes.CommitAfterFailedSend: "Let the producer retry, and check each send's result: " +
			"after a failure, stop without committing.",
		causes.CommitAfterFailedCall: "Repeat a call until it succeeds, or stop without committing.",
		causes.DroppedAtShutdown:     "At shutdown, finish the records that were polled, or leave them uncommitted.",
		causes.ReorderedByWorkers:    "Choose the worker by the record's key, or process a partition in one thread.",
		causes.KeyInTwoPartitions:    "Give each output its input's key, and use one partitioner in every instance.",
		causes.CallRetried:           "Send the input's id as the call's Idempotency-Key.",
		causes.StateLost: "Keep the state where it outlives the process, and store it atomically with the offsets, " +
			"or rebuild it from the log when a partition is assigned.",
		causes.AnswerBeforeAck: "Answer with a success only after Kafka has acknowledged the record.",
		causes.ReadUncommitted: "Read committed records only.",
		causes.AcksNotAll:      "Wait for all in-sync replicas.",
		causes.NoIdempotence:   "Turn idempotence on, so that the broker knows a retry and keeps batches in order.",
	}[found.Code]
}

// libraries returns those whose words suit a process, or any process if it is not named.
func (e evidence) libraries(process string) []library {
	for _, client := range e.Clients {
		if process != "" && !slices.Contains(client.Processes, process) {
			continue
		}
		framework := client.Settings[history.SettingFramework]
		names := strings.Join(client.Settings[history.SettingLibrary], " ")
		versions := strings.Join(client.Settings[history.SettingVersion], " ")
		switch {
		case slices.Contains(framework, history.FrameworkStreams):
			return []library{kafkaStreams()}
		case slices.Contains(framework, history.FrameworkConnect):
			return []library{kafkaConnect()}
		case strings.Contains(names, "apache-kafka-java"):
			return []library{javaClient(), spring()} // the wire does not tell them apart
		case strings.Contains(names+versions, "rdkafka"), strings.Contains(names, "confluent-kafka"):
			return []library{librdkafka()}
		case strings.Contains(names, "kgo"):
			return []library{franzGo()}
		case strings.Contains(names, "sarama"):
			return []library{sarama()}
		case strings.Contains(names, "kafkajs"):
			return []library{kafkaJS()}
		}
	}
	return nil
}
