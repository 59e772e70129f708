package reports

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
)

func TestAFixIsInTheWordsOfTheProcessThatErred(t *testing.T) {
	type settings = map[string][]string
	java := []string{"apache-kafka-java"}
	for _, c := range []struct {
		client settings
		code   causes.Code
		effect string
		want   string
	}{
		{settings{"library": java}, causes.SendNotAwaited, "topic", "With Spring for Apache Kafka: kafkaTemplate"},
		{settings{"framework": {"Kafka Streams"}}, causes.RepeatedBeforeCommit, "topic", "exactly_once_v2"},
		{settings{"library": java, "framework": {"Kafka Connect"}}, causes.RepeatedBeforeCommit, "sql", "upsert"},
		{settings{"library": {"confluent-kafka-python"}}, causes.CommitAfterFailedSend, "topic", "delivery report"},
		{settings{"framework": {"Kafka Connect"}}, causes.ReadUncommitted, "command", "consumer.isolation.level"},
		{settings{"library": {"kgo"}}, causes.AnswerBeforeAck, "", "ProduceSync"},
		{settings{"library": {"sarama"}}, causes.AcksNotAll, "topic", "WaitForAll"},
		{settings{"library": {"kafkajs"}}, causes.NoIdempotence, "topic", "idempotent: true"},
		{settings{"library": {"kgo"}}, causes.RepeatedBeforeCommit, "http", ""}, // no transaction covers a call
		{settings{"library": {"unheard-of"}}, causes.SendNotAwaited, "topic", ""},
	} {
		cause := &causes.Cause{Code: c.code, Summary: "B erred.", Process: "B", Effect: c.effect}
		d := Diagnose(&checker.Result{
			Verdict:   checker.Violation,
			Anomalies: []checker.Anomaly{{Kind: "lost-delivery", Examples: []checker.Example{{}, {Cause: cause}}}},
			Clients: []causes.Client{
				{Processes: []string{"A"}, Settings: settings{"library": {"librdkafka"}}},
				{Processes: []string{"B"}, Settings: c.client},
			},
		})
		fix := strings.Join(d.Fix, "; ")
		explained := d.Proven && d.Cause == cause.Summary && d.Code == string(c.code) && d.Advice != ""
		if !explained || !strings.Contains(fix, c.want) || c.want == "" && fix != "" {
			t.Errorf("%v with %s: got %+v, want a fix with %q", c.client, c.code, d, c.want)
		}
	}
}
