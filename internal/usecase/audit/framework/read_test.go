package framework

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

func TestProfileExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"prod": "match", "!prod": "no match", "us | eu": "match", "prod & !eu": "no match",
		"(us | eu) & prod": "match", "!(us & eu)": "match",
		"": "invalid", "prod &": "invalid", "(prod": "invalid", "prod & us | eu": "invalid", "prod eu": "invalid",
	} {
		got := "no match"
		if matches, valid := matchProfiles(expression, []string{"prod", "eu"}); !valid {
			got = "invalid"
		} else if matches {
			got = "match"
		}
		if got != want {
			t.Errorf("%q: %s, want %s", expression, got, want)
		}
	}
}

// Any file gives an error or a client, whose settings can be changed.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"spring.kafka.producer.acks=${a:${b}}\nb=1\n#---\nspring.config.activate.on-profile=(a|b)&!c\n" +
			"spring.kafka.properties[acks]=0\nspring.kafka.consumer.auto-commit-interval=PT1.5S",
		"spring.cloud.stream.bindings.a-in-0.destination=a\nspring.cloud.stream.binders.k.type=kafka\n" +
			"spring.cloud.stream.kafka.bindings.a-in-0.consumer.enable-dlq=true",
		"spring.cloud.stream.kafka.streams.binder.functions.f.configuration.acks=1",
		"%prod.mp.messaging.outgoing.\"a.b\".acks=1\nMP_MESSAGING_INCOMING_A_COMMIT_STRATEGY=ignore",
		"kafka.producers.default.acks=${A:B:`1`}\nkafka.streams.default.processing.guarantee=exactly_once",
		"key.converter=a\nerrors.tolerance=all\nconsumer.enable.auto.commit=true",
		"app.kafkaProducer.props[enable.idempotence]=true\nexport KAFKA_CONSUMER_ACKS='1' # x",
	} {
		f.Add(seed)
	}
	names := []string{acks, idempotence, transactionalID, autoCommit, isolation, "bootstrap.servers"}
	f.Fuzz(func(t *testing.T, text string) {
		for _, role := range []string{Producer, Consumer} {
			file, err := Read(Request{
				Path: "absent/application.properties", Role: role,
				Names:     Names{Java: names, Role: names, All: names, Decisive: names[:5]},
				LookupEnv: func(string) (string, bool) { return "", false },
				ReadFile: func(path string) ([]properties.Property, error) {
					return properties.Parse(path, []byte(text))
				},
			})
			if err != nil {
				continue
			}
			if len(file.Clients) == 0 {
				t.Fatal("no client")
			}
			for _, c := range file.Clients {
				for _, line := range c.Set(acks, "all") {
					if line.Name == "" || line.Line > strings.Count(text, "\n")+strings.Count(text, "\r")+1 {
						t.Errorf("%+v", line)
					}
				}
			}
		}
	})
}
