package scantest

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// User may log in at Kafka.Guarded with PLAIN and Password, and has no rights until an ACL gives some.
const (
	User     = "reader"
	Password = "Zq8-only-for-reading"
)

// Kafka is a running node.
type Kafka struct {
	// Open is an address at which anybody may do anything.
	Open, Guarded string
	// Client is connected to Open, and sends each record to its Partition.
	Client *kgo.Client

	dir     string
	process *child.Process
}

// Start keeps the jars of the broker and the tools, and the node's data, in dir.
func Start(ctx context.Context, dir string) (*Kafka, error) {
	addresses, err := freeAddresses(3)
	if err != nil {
		return nil, err
	}
	k := &Kafka{Open: addresses[0], Guarded: addresses[1], dir: dir}
	for _, artifact := range []string{"kafka_2.13", "kafka-tools"} {
		if err := maven.FetchKafka(ctx, dir, clusters.DefaultKafka, artifact); err != nil {
			return nil, err
		}
	}
	config := filepath.Join(dir, "server.properties")
	if err := os.WriteFile(config, []byte(k.properties(addresses[2])), 0o600); err != nil {
		return nil, err
	}
	format := k.Java("kafka.tools.StorageTool", "format", "--cluster-id=b3JkZWFsLXNjYW4tMDAwMQ", "--config", config)
	if _, err := buildtool.Run(ctx, format[0], format[1:]...); err != nil {
		return nil, err
	}
	k.Client, err = kgo.NewClient(kgo.SeedBrokers(k.Open), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		return nil, err
	}
	log := &child.Log{}
	if k.process, err = child.Start(ctx, k.Java("kafka.Kafka", config), nil, nil, log, log); err != nil {
		k.Client.Close()
		return nil, err
	}
	if !wait.Until(ctx, 2*time.Minute, func() bool { return k.Client.Ping(ctx) == nil }) {
		k.Close()
		return nil, fmt.Errorf("the broker did not start. %s", log.Tail())
	}
	return k, nil
}

// Java returns the command line that runs one of Kafka's classes.
func (k *Kafka) Java(class string, args ...string) []string {
	return slices.Concat(
		[]string{"java", "-XX:TieredStopAtLevel=1", "-Xmx512m", "-cp", filepath.Join(k.dir, "*"), class}, args)
}

// Close kills the node.
func (k *Kafka) Close() {
	k.Client.Close()
	k.process.Kill()
	k.process.Wait()
}

func (k *Kafka) properties(quorum string) string {
	return strings.Join([]string{
		"node.id=0",
		"process.roles=broker,controller",
		"log.dirs=" + filepath.Join(k.dir, "data"),
		"controller.quorum.voters=0@" + quorum,
		"controller.listener.names=CONTROLLER",
		"listeners=PLAINTEXT://" + k.Open + ",SASL_PLAINTEXT://" + k.Guarded + ",CONTROLLER://" + quorum,
		"listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule " +
			"required user_" + User + `="` + Password + `";`,
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
		"sasl.enabled.mechanisms=PLAIN",
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users=User:ANONYMOUS",
		"offsets.topic.replication.factor=1",
		"offsets.topic.num.partitions=1",
		"transaction.state.log.replication.factor=1",
		"transaction.state.log.min.isr=1",
		"transaction.state.log.num.partitions=1",
		"group.initial.rebalance.delay.ms=0",
		"log.cleaner.backoff.ms=200",
		"log.cleaner.dedupe.buffer.size=2097152",
	}, "\n")
}

func freeAddresses(count int) (addresses []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}
