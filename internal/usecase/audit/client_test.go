package audit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// newOrJava is New, for a test in which files that could be either library's are Java's.
func newOrJava(r Request) (*Audit, error) {
	a, err := New(r)
	if errors.Is(err, errEitherLibrary) || err == nil && a.models[0].ofProducer.evidence.undecided {
		r.Client = "java"
		return New(r)
	}
	return a, err
}

// clientCase is two files and what an audit makes of them. A file is the name of one in testdata/libraries, or its
// lines with ; between them. One that is left out is the safe one of its role.
type clientCase struct {
	producer, consumer, client string
	// want is the library, what is left open, and after a ? what cannot be modelled. It is empty for an error.
	want string
	// says holds parts of the error or the report, with | between them.
	says string
}

func (c clientCase) request(t *testing.T) Request {
	path := func(role, file string) string {
		if file == "" {
			file = "safe-" + role
		}
		if !strings.Contains(file, "=") {
			return filepath.Join("testdata", "libraries", file+".properties")
		}
		path := filepath.Join(t.TempDir(), role+".properties")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(file, ";", "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return Request{
		Producer: path(producer, c.producer), Consumer: path(consumer, c.consumer), Client: c.client,
		Claim: history.Claim{Delivery: "at-least-once", Order: "key"}, Service: Service{MinISR: 2},
	}
}

func (c clientCase) check(t *testing.T, a *Audit, err error) {
	t.Helper()
	got, text := "", fmt.Sprint(err)
	if err == nil {
		words := append([]string{a.models[0].ofProducer.client.Name()}, a.models.risks(a.Claim)...)
		for _, s := range a.Report.Unmodelled {
			words = append(words, "?", s.Name)
		}
		got, text = strings.Join(words, " "), a.Report.Text("")
		if _, err := a.models.scenario(a.Claim, a.models.faults(clusters.Host{}), imitations); err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
	complete := got == c.want && !strings.Contains(text, "hunter2")
	for part := range strings.SplitSeq(c.says, "|") {
		complete = complete && strings.Contains(text, part)
	}
	if !complete || err == nil && len(a.Report.Warnings) != strings.Count(c.says, "no effect") {
		t.Errorf("%+v gives %q:\n%s", c, got, text)
	}
}

func checkAll(t *testing.T, cases []clientCase) {
	t.Helper()
	for _, c := range cases {
		a, err := New(c.request(t))
		c.check(t, a, err)
	}
}

const reorders = " write-reorder key-reorder"

var deployedCases = []clientCase{
	{want: "java"},
	{
		producer: "cloud-librdkafka", consumer: "cloud-librdkafka", want: "librdkafka" + reorders + " lost-delivery",
		says: "sasl.mechanisms shows the library to be librdkafka",
	},
	{
		producer: "name-in-another-case", want: "java" + reorders,
		says: `:3: Enable.Idempotence: it has no effect: names are case-sensitive; did you mean "enable.idempotence"?`,
	},
	{producer: "empty", client: "java@3.0.0", want: "java" + reorders, says: "3.0.0 is not idempotent by default"},
	{
		consumer: "new-protocol-with-session",
		says:     ":4: session.timeout.ms: Java 4.3.1 would not start: it cannot be set with group.protocol=consumer",
	},
	{producer: "short-delivery-timeout", says: ":3: delivery.timeout.ms: Java 4.3.1 would not start|linger.ms (5)"},
	{producer: "removed-partitioner", says: ":1: partitioner.class: Java 4.3.1 would not start|--client java@3.9.1"},
	{producer: "acks-1-ten-in-flight", says: ":2: max.in.flight.requests.per.connection: Java 4.3.1 would not start"},
	{producer: "librdkafka-numeric-boolean", want: "librdkafka", says: "enable.idempotence=true"},
}

func TestDeployedFilesByTheTables(t *testing.T) {
	checkAll(t, deployedCases)
	checkAll(t, []clientCase{
		{producer: "empty", client: "java@3.0.1", want: "java"},
		{consumer: "new-protocol-with-session", client: "java@3.9.1", want: "java"},
		{producer: "short-delivery-timeout", client: "java@3.9.1", want: "java"},
		{producer: "removed-partitioner", client: "java@3.9.1", want: "java"},
		{
			producer: "acks-1-ten-in-flight", client: "java@3.9.1", want: "java lost-write" + reorders,
			says: "silently turns idempotence off because of acks=1",
		},
	})
}

func requireBuildTools(t *testing.T) {
	for _, tool := range []string{"mvn", "python3"} {
		_, err := exec.LookPath(tool)
		testenv.Require(t, tool, err)
	}
}

func TestDeployedFilesByTheLibraries(t *testing.T) {
	requireBuildTools(t)
	for _, c := range deployedCases {
		if c.client != "" { // A further version would take too long to build. The library's long tests have them all.
			continue
		}
		if c.want != "" {
			c.says += "|itself gave its clients' settings"
		}
		a, err := Open(t.Context(), c.request(t), func(string) {})
		c.check(t, a, err)
	}
}

func TestTheLibrarysAnswerOverrulesTheTables(t *testing.T) {
	c := clientCase{producer: "acks=all;buffer.memory=1"}
	r := c.request(t)
	a, err := New(r)
	if err != nil {
		t.Fatal(err)
	}
	question := a.models[0].producer.question(a.models[0].libraryOf(a.models[0].producer)).String()
	java := a.models[0].ofProducer.client
	answered := func(answer protocol.Answer) (*Audit, error) {
		r.answers = &answers{libraries: map[drivers.Client]*inspection{
			java: {known: map[string]protocol.Answer{question: answer}},
		}}
		return New(r)
	}

	c.says = ":2: buffer.memory: Java 4.3.1 would not start: buffer.memory is too small"
	a, err = answered(protocol.Answer{Refusal: "buffer.memory is too small."})
	c.check(t, a, err)

	c.want, c.says = "java"+reorders, "Java 4.3.1 itself gave"
	a, err = answered(protocol.Answer{Settings: map[string]string{
		acks: "-1", idempotence: "false", retries: "3", inFlight: "5", "compression.type": "none",
	}})
	c.check(t, a, err)
}

func TestWithoutBuildToolsTheTablesAnswer(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	c := clientCase{want: "java", says: "Ordeal's tables stood in for Java 4.3.1"}
	a, err := Open(t.Context(), c.request(t), func(string) {})
	c.check(t, a, err)
}

func TestWhichLibraryFilesAreFor(t *testing.T) {
	const ask = "may be Java's or librdkafka's|give --client java or --client librdkafka"
	checkAll(t, []clientCase{
		{producer: "empty", says: ask + "|librdkafka's write-reorder"},
		{consumer: "group.id=g", says: ask + "|librdkafka's lost-delivery"},
		{producer: "transactional.id=t", says: ask + "|Java's leave aborted-read"},
		{producer: "message.max.bytes=2000000;debug=all", says: ask},
		{producer: "empty", client: "java", want: "java"},
		{producer: "empty", client: "librdkafka", want: "librdkafka" + reorders},
		{producer: "acks=1", want: "java lost-write" + reorders},
		{producer: "buffer.memory=1000000", want: "java", says: "buffer.memory shows the library to be Java"},
		{producer: "empty", consumer: "key.deserializer=com.example.Mine", want: "java"},
		{producer: "spring.kafka.client-id=a", consumer: "group.id=g", want: "java"},
		{consumer: "partition.assignment.strategy=cooperative-sticky", want: "librdkafka lost-delivery"},
		{producer: "ssl.ca.location=/ca.pem", want: "librdkafka" + reorders},
		{producer: "request.required.acks=1", client: "sarama", want: "sarama lost-write" + reorders},
		{
			producer: "key.serializer=com.example.Mine;request.required.acks=0", want: "java",
			says: `it has no effect: only librdkafka has this name; did you mean "acks"?`,
		},
		{
			producer: "sasl.username=u", consumer: "key.deserializer=com.example.Mine",
			says: "is for librdkafka and the consumer's for java",
		},
		{producer: "enable.idempotence=1", says: "Java 4.3.1 would not start|give --client librdkafka"},
	})
}

func TestAChangeIsEnoughForEitherLibrary(t *testing.T) {
	for client, want := range map[string]string{"": "acks=all enable.idempotence=true", "java": "acks=all"} {
		a, err := New(clientCase{producer: "acks=1", client: client}.request(t))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(each(a.fix().changes, func(c Change) string { return c.Text }), " "); got != want {
			t.Errorf("with --client %q the change is %q, want %q", client, got, want)
		}
	}
}

func TestLinesWithoutEffect(t *testing.T) {
	checkAll(t, []clientCase{
		{
			producer: "ack=1",
			want:     "java", says: `:1: ack: it has no effect: no client has this name; did you mean "acks"?`,
		},
		{producer: "ACKS=0", want: "java", says: "no effect: names are case-sensitive"},
		{producer: "producer.ack=0", want: "java", says: `no effect|did you mean "acks"?`},
		{producer: "acks=1;enable.idempotent=true", want: "java lost-write" + reorders, says: "no effect"},
		{consumer: "enable_auto_commit=false", want: "java", says: `no effect|"enable.auto.commit"`},
		{
			producer: "acks=all;enable.idempotence=true;isolation.level=x", client: "java", want: "java",
			says: "no effect: it is a consumer's property",
		},
		{producer: "min.insync.replicas=2", want: "java", says: "no effect: it is a topic's setting"},
		{
			producer: "acks=all;acks=0", client: "java",
			want: "java lost-write", says: ":1: acks: it has no effect: line 2",
		},
		{
			producer: "partitioner.ignore.keys=true", client: "java@3.2.3",
			want: "java", says: "no effect: Java 3.2.3 does not",
		},
		{
			consumer: "auto.commit.enable=false", client: "librdkafka", want: "librdkafka lost-delivery",
			says: `no effect: only the legacy consumer reads it; did you mean "enable.auto.commit"?`,
		},
		{producer: "acks=all;request.required.acks=0", want: "librdkafka lost-write", says: "no effect: line 2"},
		// librdkafka ignores no name.
		{
			producer: "name-in-another-case", client: "librdkafka",
			says: ":3: Enable.Idempotence: librdkafka 2.16.2 would not start|case",
		},
		{
			producer: "sasl.username=u;ack=1",
			says:     `would not start|did you mean "acks"?|sasl.username shows the library`,
		},
		{producer: "sasl.jaas.config=hunter2", client: "librdkafka", says: "would not start|only Java has this name"},
	})
}

const (
	ordinaryJava = `bootstrap.servers=hunter2:9092;security.protocol=SASL_SSL;sasl.mechanism=SCRAM-SHA-512
		sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required password="hunter2"
		sasl.login.callback.handler.class=com.hunter2.Login;ssl.truststore.location=/hunter2.jks
		ssl.truststore.password=${file:/hunter2:password};ssl.endpoint.identification.algorithm=
		config.providers=file;config.providers.file.class=com.hunter2.Provider;client.id=hunter2
		client.dns.lookup=use_all_dns_ips;metric.reporters=com.hunter2.Reporter;metrics.recording.level=DEBUG
		key.serializer=com.hunter2.Keys;value.serializer=io.confluent.kafka.serializers.KafkaAvroSerializer
		key.deserializer=com.hunter2.Keys;schema.registry.url=https://hunter2;basic.auth.user.info=a:hunter2
		interceptor.classes=io.confluent.monitoring.clients.interceptor.MonitoringProducerInterceptor
		group.id=hunter2;group.instance.id=hunter2;session.timeout.ms=${SESSION};linger.ms=${LINGER};hunter2;topic=a`
	ordinaryLibrdkafka = `bootstrap.servers=hunter2:9092;security.protocol=sasl_ssl;sasl.mechanisms=GSSAPI
		sasl.password=hunter2;sasl.kerberos.kinit.cmd=hunter2;ssl.ca.location=/hunter2;debug=broker
		plugin.library.paths=monitoring-interceptor;statistics.interval.ms=1000;schema.registry.url=https://hunter2
		basic.auth.user.info=a:hunter2;go.delivery.reports=true;value.serializer=hunter2;topic=a;hunter2
		enable.idempotence=true;enable.auto.offset.store=false;group.id=hunter2;test.mock.num.brokers=3`
)

func TestOrdinaryFilesAreJudgedAndNothingOfTheirsIsPassedOn(t *testing.T) {
	requireBuildTools(t)
	for want, lines := range map[string]string{"java": ordinaryJava, "librdkafka": ordinaryLibrdkafka} {
		c := clientCase{producer: lines, consumer: lines, want: want, says: "itself gave"}
		a, err := Open(t.Context(), c.request(t), func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		a.Report.Warnings = nil // They are about the placeholders.
		c.check(t, a, err)
		for _, f := range []*file{a.models[0].producer, a.models[0].consumer} {
			if q := f.question(a.models[0].libraryOf(f)); strings.Contains(fmt.Sprint(q.Properties), "hunter2") {
				t.Errorf("%s is asked %v", want, q.Properties)
			}
		}
	}
}

func TestWhatALibraryTakesAndARunCannot(t *testing.T) {
	checkAll(t, []clientCase{
		{
			producer: "interceptor.classes=brave.kafka.interceptor.TracingProducerInterceptor,a.B",
			want:     "java ? interceptor.classes",
		},
		{consumer: "partition.assignment.strategy=com.example.Mine", want: "java ? partition.assignment.strategy"},
		{consumer: "partition.assignment.strategy=", client: "java", says: "cannot join a group"},
		{
			consumer: "group.protocol=consumer;group.remote.assignor=mine", client: "java",
			want: "java ? group.remote.assignor",
		},
		{consumer: "group.protocol=consumer;partition.assignment.strategy=com.example.Mine", says: "would not start"},
		{producer: "request.required.acks=2", says: "a broker refuses every write"},
		{
			producer: "linger.ms=5 \\;sasl.password=hunter2", client: "java",
			says: "linger.ms: Java 4.3.1 would not start",
		},
	})
}
