package audit

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
)

// given has the files' contents in place of their paths, and ; for a line's end.
type given = Request

func open(t *testing.T, r given, save func(string) string) (*Audit, error) {
	dir := t.TempDir()
	for role, path := range map[string]*string{producer: &r.Producer, consumer: &r.Consumer, topic: &r.Topic} {
		if text := save(strings.ReplaceAll(*path, ";", "\n")); role != topic || *path != "" {
			*path = filepath.Join(dir, role)
			if err := os.WriteFile(*path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	if r.Topic == "" && r.Replicas == 0 {
		r.MinISR = cmp.Or(r.MinISR, 2)
	}
	r.Claim.Delivery = cmp.Or(r.Claim.Delivery, "at-least-once")
	r.Claim.Order = cmp.Or(r.Claim.Order, "key")
	return newOrJava(r)
}

func asItIs(text string) string { return text }

func claiming(delivery, order string, r given) given {
	r.Claim.Delivery, r.Claim.Order = delivery, order
	return r
}

// Each line has the risks, what keeps a pass away, and the smallest change.
func TestWhatSettingsLeaveOpen(t *testing.T) {
	const spring = "spring:;  kafka:;    producer:;      acks: 1;" +
		"    consumer:;      isolation-level: READ_COMMITTED;  datasource:;    password: x"
	const profiles = "spring.kafka.producer.acks=all;" +
		"#---;spring.config.activate.on-profile=prod;spring.kafka.producer.acks=0"
	for _, c := range []struct {
		given
		want string
	}{
		{given{}, ""},
		{given{Producer: "acks=1"}, "lost-write write-reorder key-reorder > acks=all"},
		{given{Producer: "acks 1;acks:-1"}, ""},
		{
			given{Producer: "acks=1;enable.idempotence=false"},
			"lost-write write-reorder key-reorder > acks=all enable.idempotence=true",
		},
		{given{Producer: "enable.idempotence=false"}, "write-reorder key-reorder > enable.idempotence=true"},
		{given{Producer: "enable.idempotence=false;max.in.flight.requests.per.connection=1"}, ""},
		{
			given{Producer: "max.in.flight=1", Consumer: "enable.auto.commit=false", Client: "librdkafka"},
			"write-reorder key-reorder > enable.idempotence=true",
		},
		{given{Producer: "retries=0"}, ""},
		{
			given{Producer: "max.in.flight.requests.per.connection=6", Client: "java@3.9.1"},
			"write-reorder key-reorder > max.in.flight.requests.per.connection=5",
		},
		{given{Client: "java@2.8.2"}, "lost-write write-reorder key-reorder > enable.idempotence=true"},
		{
			given{Client: "librdkafka"},
			"write-reorder key-reorder lost-delivery > enable.idempotence=true enable.auto.commit=false",
		},
		{
			given{
				Producer: "request.required.acks=-1;enable.idempotence=true",
				Consumer: "enable.auto.offset.store=false",
			},
			"",
		},
		{given{Producer: "transactional.id=${HOST}"}, "aborted-read uncommitted-read > isolation.level=read_committed"},
		{
			given{Producer: "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner"},
			"key-reorder > take out partitioner.class",
		},
		{given{Producer: "partitioner.class=com.example.Mine"}, "? partitioner.class"},
		{claiming("", "none", given{Producer: "partitioner.class=com.example.Mine"}), ""},
		{given{Producer: "interceptor.classes=a.B", Ignore: []string{"interceptor.classes"}}, ""},
		{given{Topic: "cleanup.policy=compact;min.insync.replicas=2"}, ""},
		{given{Topic: "retention.ms=86400000"}, "lost-write > min.insync.replicas=2"},
		{given{Topic: "retention.ms=1000;min.insync.replicas=2"}, "lost-delivery > retention.ms=604800000"},
		{claiming("at-most-once", "", given{Topic: "retention.ms=0", Service: Service{Deduplicate: true}}), ""},
		{given{Topic: "cleanup.policy=compact;retention.ms=1000;min.insync.replicas=2"}, ""},
		{given{Topic: "cleanup.policy=compact;delete.retention.ms=100;min.insync.replicas=2"}, "? delete.retention.ms"},
		{given{Topic: "delete.retention.ms=100;retention.ms=${UNSET_RETENTION};min.insync.replicas=2"}, ""},
		{given{Producer: "key.serializer=org.apache.kafka.common.serialization.VoidSerializer"}, "? key.serializer"},
		{
			given{Producer: "spring.kafka.producer.key-serializer=" +
				"org.apache.kafka.common.serialization.StringSerializer"},
			"",
		},
		{given{Service: Service{Replicas: 1}}, "lost-write > replication.factor=3 min.insync.replicas=2"},
		{given{Service: Service{Processing: "keyed-pool"}}, "lost-delivery > enable.auto.commit=false"},
		{
			claiming("exactly-once", "total", given{}),
			"total-reorder redelivery > drop a record whose id has been seen partitions=1",
		},
		{claiming("at-most-once", "", given{}), "redelivery > drop a record whose id has been seen"},
		{
			given{Producer: spring, Consumer: spring},
			"lost-write write-reorder key-reorder > spring.kafka.producer.acks=all",
		},
		{given{Producer: "SPRING_KAFKA_PRODUCER_ACKS=0"}, "lost-write > SPRING_KAFKA_PRODUCER_ACKS=all"},
		{given{Consumer: "spring.kafka.retry.topic.enabled=true"}, "? spring.kafka.retry.topic.enabled"},
		{
			given{Producer: "spring.profiles.group.live=prod;" + profiles, Profile: "live"},
			"lost-write > spring.kafka.producer.acks=all",
		},
		{
			given{Producer: "spring.profiles.include=prod;" + profiles, Profile: "default"},
			"lost-write > spring.kafka.producer.acks=all",
		},
		{given{Producer: `export SPRING_KAFKA_PRODUCER_ACKS="0"`}, "lost-write > SPRING_KAFKA_PRODUCER_ACKS=all"},
		{given{Producer: "SPRING_KAFKA_CLIENT_ID=a;JAVA_OPTS=-Dspring.kafka.producer.acks=0"}, "? JAVA_OPTS"},
		{given{Producer: "spring.kafka.client-id=a;spring.config.import=kafka.yml"}, "? spring.config.import"},
		{given{Producer: profiles, Profile: "default"}, ""},
		{given{Producer: profiles, Profile: "prod"}, "lost-write > spring.kafka.producer.acks=all"},
	} {
		for _, save := range []func(string) string{asItIs, func(text string) string {
			return "\ufeff" + strings.ReplaceAll(text, "\n", "  \r\n\r\n")
		}} {
			a, err := open(t, c.given, save)
			if err != nil {
				t.Errorf("%+v: %v", c.given, err)
				continue
			}
			words := a.models.risks(a.Claim)
			for _, s := range a.Report.Unmodelled {
				if s.Matters {
					words = append(words, "?", s.Name)
				}
			}
			changes, changed := a.models[0].smallestChange(a.Claim)
			if len(changes) > 0 {
				words = append(words, ">")
			}
			for _, change := range changes {
				words = append(words, change.Text)
			}
			if got := strings.Join(words, " "); got != c.want {
				t.Errorf("%+v gives %q, want %q", c.given, got, c.want)
			}
			faults := a.models.faults(clusters.Host{Kind: "docker"})
			for _, m := range []*model{a.models[0], cmp.Or(changed, a.models[0])} {
				if _, err := (setup{m}).scenario(a.Claim, faults, imitations); err != nil {
					t.Errorf("%+v: %v", c.given, err)
				}
			}
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct {
		given
		want string
	}{
		{given{Topic: "min.insync.replica=2"}, `did you mean "min.insync.replicas"`},
		{given{Producer: "acks=${UNSET_KAFKA_ACKS}"}, "acks: it has the placeholder ${UNSET_KAFKA_ACKS}"},
		{given{Producer: "acks=all # safe"}, "must be one of -1, 0, 1, all; in a properties file, quotes"},
		{given{Producer: "retries=-1"}, "must be a whole number from 0"},
		{given{Producer: "acks=1;enable.idempotence=true"}, "would not start: idempotence cannot go with acks=1"},
		{given{Producer: "max.in.flight.requests.per.connection=6", Client: "java@4.0.0"}, "4.0.0 would not start"},
		{given{Producer: "group.id=g;enable.auto.commit=false", Consumer: "acks=1"}, "swapped"},
		{given{Producer: "<project>;</project>"}, "holds no property of Kafka's"},
		{
			given{Producer: "#---;spring.config.activate.on-profile=prod;spring.kafka.producer.acks=0"},
			`the profile "prod" changes what the producer guarantees`,
		},
		{given{Topic: "cleanup.policy=compacted"}, "must be delete, compact, or both"},
		{given{Topic: "cleanup.policy=compact", Service: Service{Keyless: true}}, "cannot go with --keyless"},
		{given{Topic: "retention.ms=7d"}, "must be a whole number"},
		{given{Topic: "cleanup.policy=compact;delete.retention.ms=-1"}, "must be 0 or more"},
		{
			given{Topic: "Dynamic configs for topic orders are:;  cleanup.policy=compact sensitive=false " +
				"synonyms={DYNAMIC_TOPIC_CONFIG:cleanup.policy=compact, DEFAULT_CONFIG:log.cleanup.policy=delete}"},
			"keep only NAME=VALUE",
		},
		{
			given{Topic: "Topic: orders\tPartitionCount: 3\tReplicationFactor: 3\tConfigs: cleanup.policy=compact"},
			"holds no property of Kafka's",
		},
		{
			given{Topic: `resource "kafka_topic" "o" {;  partitions = 3;  config = {;` +
				`    "cleanup.policy" = "compact";  };}`},
			`did you mean "cleanup.policy"`,
		},
		{given{Topic: "min.insync.replicas=4"}, "above the 3 replicas"},
		{
			given{Producer: "#---;spring.config.activate.on-cloud-platform=heroku;spring.kafka.producer.acks=0"},
			`the profile "heroku" changes`,
		},
		{given{Producer: "spring:;  kafka:;    producer:;      acks:0"}, "a space after a colon"},
		{given{Topic: "unclean.leader.election=true"}, `did you mean "unclean.leader.election.enable"`},
		{given{Producer: "delivery.timeout.ms=1000"}, "below linger.ms (5) plus"},
		{given{Consumer: "session.timeout.ms=1000"}, "heartbeat.interval.ms is not below"},
		{given{Consumer: "max.poll.interval.ms=10000", Client: "librdkafka"}, "is below session.timeout.ms"},
		{given{Producer: strings.Repeat("#", 1<<20+1)}, "larger than"},
		{given{Client: "exec:/bin/true"}, "a library whose defaults and start-up rules Ordeal knows"},
	} {
		if _, err := open(t, c.given, asItIs); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80v gives %v, want %q", c.given, err, c.want)
		}
	}
}

func TestNoSecretGoesFurther(t *testing.T) {
	const file = "acks=all;bootstrap.servers=hunter2:9092;sasl.jaas.config=Login required \\;" +
		"  password=\"hunter2\";ssl.key.password=${hunter2};hunter2;hunter2.loose;ssl.key-password.hunter2=x;" +
		"transactional.id=hunter2;interceptor.classes=hunter2;my.own.token=hunter2"
	a, err := open(t, given{Producer: file, Consumer: file}, asItIs)
	if err != nil {
		t.Fatal(err)
	}
	s, err := a.models.scenario(a.Claim, a.models.faults(clusters.Host{}), imitations)
	if err != nil {
		t.Fatal(err)
	}
	document, _ := json.Marshal(a.Report)
	all := a.Report.Text("") + string(document) + string(s.Source)
	if strings.Contains(all, "hunter2") || !strings.Contains(all, "sasl.jaas.config") {
		t.Error(all)
	}
}
