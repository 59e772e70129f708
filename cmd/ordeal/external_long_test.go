//go:build long

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// secureKafka starts one node of real Kafka behind TLS and SASL, whose sessions last three seconds.
func secureKafka(t *testing.T, pemFile string) (addr string) {
	needTools(t, "mvn", "java")
	dir, addr, inner, quorum := t.TempDir(), freePort(t), freePort(t), freePort(t)
	if err := maven.FetchKafka(t.Context(), dir, clusters.DefaultKafka, "kafka_2.13"); err != nil {
		t.Fatal(err)
	}
	config := write(t, filepath.Join(dir, "server.properties"), strings.Join([]string{
		"node.id=0",
		"process.roles=broker,controller",
		"log.dirs=" + filepath.Join(dir, "data"),
		"controller.quorum.voters=0@" + quorum,
		fmt.Sprintf("listeners=SASL_SSL://%s,PLAINTEXT://%s,CONTROLLER://%s", addr, inner, quorum),
		"controller.listener.names=CONTROLLER",
		"listener.security.protocol.map=SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"inter.broker.listener.name=PLAINTEXT",
		"ssl.keystore.type=PEM",
		"ssl.keystore.location=" + pemFile,
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
		"connections.max.reauth.ms=3000",
		"offsets.topic.replication.factor=1",
		"listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=" + scramModule + " required;",
		"listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=" + scramModule + " required;",
		"listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule " +
			`required user_alice="` + password + `";`,
	}, "\n"))
	java := []string{"-XX:TieredStopAtLevel=1", "-Xmx512m", "-cp", filepath.Join(dir, "*")}
	format := append(java, "kafka.tools.StorageTool", "format", "--cluster-id=b3JkZWFsLXRlc3QtMDAwMQ",
		"--config", config, "--add-scram", "SCRAM-SHA-512=[name=alice,password="+password+"]",
		"--add-scram", "SCRAM-SHA-256=[name=alice,password="+password+"]")
	if _, err := buildtool.Run(t.Context(), "java", format...); err != nil {
		t.Fatal(err)
	}
	log := &child.Log{}
	serve := slices.Concat([]string{"java"}, java, []string{"kafka.Kafka", config})
	kafka, err := child.Start(t.Context(), serve, nil, nil, log, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		kafka.Wait()
		if t.Failed() {
			t.Log(log.Tail())
		}
	})
	return addr
}

// outliveSessions runs for longer than two sessions with each mechanism. The producer never retries, so each
// connection that the broker closes shows as a send that was not acknowledged.
func outliveSessions(t *testing.T, addr, pemFile string) {
	file := scenario(t, `
claim: {order: key}
duration: 7s
topic: {config: {flush.messages: 1}}
producers: {config: {enable.idempotence: false, retries: 0}}`)
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		o := expect(t, 0, "", "run", file, "--cluster", "external", "--bootstrap", addr, "--tls-ca", pemFile,
			"--sasl-mechanism", mechanism, "--sasl-user", "alice", "--sasl-password", password,
			"--yes", "--json", "--out", t.TempDir())
		if r := o.result(t); r.Counts.Acked != r.Counts.Sent || len(r.Incidents) > 0 {
			t.Errorf("%s: %+v, %v, %v", mechanism, r.Counts, r.SendErrors, r.Incidents)
		}
	}
}

func TestAnExternalKafkaWithTLSAndSCRAM(t *testing.T) {
	config, pemFile := identity(t)
	addr, ctx := secureKafka(t, pemFile), t.Context()
	client, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.DialTLSConfig(config),
		kgo.SASL(scram.Auth{User: "alice", Pass: password}.AsSha512Mechanism()))
	if err != nil || !wait.Until(ctx, 2*time.Minute, func() bool { return client.Ping(ctx) == nil }) {
		t.Fatal("Kafka did not start: ", err)
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	var offsets kadm.Offsets
	for _, topic := range []string{"payments", "ordeal-of-someone-else"} {
		if _, err := admin.CreateTopic(ctx, 1, 1, nil, topic); err != nil {
			t.Fatal(err)
		}
		if err := client.ProduceSync(ctx, &kgo.Record{Topic: topic}).FirstErr(); err != nil {
			t.Fatal(err)
		}
		offsets.AddOffset(topic, 0, 1, -1)
	}
	if err := admin.CommitAllOffsets(ctx, "ordeal-of-someone-else-group", offsets); err != nil {
		t.Fatal(err)
	}
	state := func() string {
		topics, _ := admin.ListTopics(ctx)
		ends, _ := admin.ListEndOffsets(ctx, topics.Names()...)
		groups, _ := admin.ListGroups(ctx)
		settings, _ := admin.DescribeBrokerConfigs(ctx, 0)
		return fmt.Sprint(ends.Offsets().Sorted(), groups.Groups(), len(settings[0].Configs))
	}
	before, dir, marks := state(), t.TempDir(), filepath.Join(t.TempDir(), "broker-0")

	// One replica keeps a write through a power cut only if it flushes it.
	file := scenario(t, fmt.Sprintf(`
claim: {order: key}
duration: 3s
topic: {config: {flush.messages: 1}}
faults:
  - {kind: drop-ack}
  - {kind: inject-error}
  - {kind: reset-connections}
  - {kind: cut-clients, for: 300ms}
  - {kind: command, for: 100ms, run: [mkdir, "%s-{{broker}}"], repair: [rmdir, "%[1]s-{{broker}}"]}`,
		strings.TrimSuffix(marks, "-0")))
	properties := write(t, filepath.Join(t.TempDir(), "client.properties"), strings.Join([]string{
		"security.protocol=SASL_SSL",
		"sasl.mechanism=SCRAM-SHA-512",
		"ssl.truststore.location=" + pemFile,
		"sasl.jaas.config=" + scramModule + ` required \`,
		`  username="alice" password="` + password + `";`,
		"",
	}, "\r\n"))
	run := []string{"run", file, "--cluster", "external", "--bootstrap", addr, "--client-properties", properties}
	expect(t, 2, `["mkdir"`, append(run, "--out", dir)...)
	o := expect(t, 0, "PASS", append(run, "--out", dir, "--yes")...)
	expect(t, 0, "PASS", append(run, "--out", t.TempDir(), "--yes", "--client", "sarama")...)
	client.ForceMetadataRefresh()
	restored := wait.Until(ctx, 20*time.Second, func() bool { return state() == before })
	if _, err := os.Stat(marks); err == nil || !strings.Contains(before, "payments") || !restored {
		t.Errorf("the cluster was %s and is %s", before, state())
	}
	everything := []byte(o.stdout + o.stderr)
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(filepath.Join(dir, path))
		everything = append(everything, text...)
		return nil
	})
	leaked := bytes.Contains(everything, []byte(password)) || bytes.Contains(everything, []byte("PRIVATE KEY"))
	if leaked || len(everything) < 50_000 {
		t.Error("the run shows a secret, or nothing")
	}

	outliveSessions(t, addr, pemFile)

	began := time.Now()
	wrongPassword := append(run, "--out", t.TempDir(), "--yes", "--sasl-password", "wrong-horse")
	if o := expect(t, 4, "refused the user or password", wrongPassword...); strings.Contains(o.stderr, "horse") {
		t.Error(o.stderr)
	}
	t.Logf("a wrong password took %s", time.Since(began))
}
