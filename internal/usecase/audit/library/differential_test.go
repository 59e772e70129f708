package library

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

var (
	fileCount = flag.Int("files", 100, "how many random files each library gets, in each role")
	seed      = flag.Uint64("seed", 1, "the seed of the random files")
)

var roles = []drivers.Role{drivers.AsProducer, drivers.AsConsumer}

func inspector(t *testing.T, client drivers.Client) *protocol.Inspector {
	tool := map[string]string{"java": "mvn", "librdkafka": "python3"}[client.Name()]
	_, err := exec.LookPath(tool)
	testenv.Require(t, tool, err)
	i, err := protocol.StartInspector(t.Context(), client, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(i.Close)
	return i
}

func TestPredictionsAgreeWithTheLibraries(t *testing.T) {
	for _, name := range []string{"java", "librdkafka"} {
		t.Run(name, func(t *testing.T) {
			client, _ := drivers.Parse(name)
			i := inspector(t, client)
			checkTable(t, i, client)
			compare(t, i, client)
		})
	}
}

// compare gives random files to a real client and to Predict.
func compare(t *testing.T, i *protocol.Inspector, client drivers.Client) {
	for _, role := range roles {
		l := Of(client, role, "")
		random := rand.New(rand.NewPCG(*seed, uint64(role[0])))
		refused, differing := 0, 0
		outcomes := map[Settings]bool{}
		for range *fileCount {
			given := randomFile(random, l)
			q := l.Question(given)
			answer, err := i.Inspect(q)
			if err != nil {
				t.Fatalf("%s with %v: %v", role, given, err)
			}
			actual, predicted := l.Read(q, answer), l.Predict(q)
			if actual.Refusal != nil {
				refused++
			} else {
				outcomes[actual.Settings] = true
			}
			if (actual.Refusal == nil) != (predicted.Refusal == nil) || actual.Settings != predicted.Settings ||
				!slices.Equal(actual.Ignored, predicted.Ignored) {
				differing++
				t.Errorf("%s with %v\n  library: %s\n   tables: %s", role, given, describe(actual), describe(predicted))
			}
		}
		t.Logf("%s %s: %d files, %d refused, %d distinct settings, %d differ",
			client, role, *fileCount, refused, len(outcomes), differing)
		if refused < *fileCount/10 || refused > *fileCount*3/4 {
			t.Errorf("the files of the %s are too much alike to show anything", role)
		}
	}
}

func describe(o Outcome) string {
	if o.Refusal != nil {
		return o.Refusal.Why
	}
	return fmt.Sprintf("%+v, ignoring %v", o.Settings, o.Ignored)
}

// usualValues has, for the properties that rules read, values on both sides of each rule. A name that the library at
// hand lacks is drawn less often.
var usualValues = map[drivers.Role]map[string]string{
	drivers.AsProducer: {
		Acks: "all all -1 1 0", "request.required.acks": "-1 1 all 2", "topic.acks": "1 all",
		Idempotence: "true false TRUE", Retries: "0 1 3 2147483647", "message.send.max.retries": "0 2",
		InFlight: "1 5 6 10", "max.in.flight": "1 5 6", TransactionalID: "orders-1",
		transactionTimeout: "1000 30000 900000", "transaction.two.phase.commit.enable": "true false",
		Linger: "0 5 100 30000", "queue.buffering.max.ms": "0.5 5 1000",
		RequestTimeout: "1000 30000 200000", "socket.timeout.ms": "1100 30101 60000",
		DeliveryTimeout: "0 3 30000 30005 120000", "message.timeout.ms": "0 5 1000 60001",
		Compression: "none gzip snappy lz4 zstd", "compression.codec": "lz4 none",
		"topic.compression.codec": "gzip inherit", BatchSize: "0 1 16384", RetryBackoff: "1 100 5000",
		IgnoreKeys: "true false", QueuingStrategy: "fifo lifo",
		Partitioner: "random consistent consistent_random murmur2 murmur2_random fnv1a fnv1a_random",
		PartitionerClass: "com.example.Mine " + producerPackage + "RoundRobinPartitioner " +
			producerPackage + "UniformStickyPartitioner " + producerPackage + "internals.DefaultPartitioner " +
			producerPackage + "DefaultPartitioner",
		"enable.gapless.guarantee": "true false", "queue.buffering.backpressure.threshold": "1 2",
		securityProtocol: "SASL_SSL ssl PLAINTEXT", "reconnect.backoff.ms": "50 20000",
		"key.serializer": "com.example.Mine", "interceptor.classes": "com.example.Mine", "sasl.jaas.config": "secret",
	},
	drivers.AsConsumer: {
		GroupID: "orders", InstanceID: "orders-1", GroupProtocol: "classic consumer consumer CONSUMER",
		RemoteAssignor: "uniform range", AutoCommit: "true false False", "auto.commit.enable": "false",
		AutoCommitInterval: "0 100 5000", OffsetStore: "true false", MaxPollRecords: "1 500",
		OffsetReset:    "earliest latest earliest latest none smallest end error by_duration:PT1H by_duration:1h",
		IsolationLevel: "read_committed read_uncommitted read_committed READ_COMMITTED",
		sessionTimeout: "3000 10000 45000 400000", heartbeatInterval: "1000 3000 10000 45000",
		pollInterval: "5000 45000 600000",
		Assignors: "range roundrobin,range cooperative-sticky range,cooperative-sticky com.example.Mine " +
			consumerPackage + "RoundRobinAssignor " + consumerPackage + "StickyAssignor " + consumerPackage + "Range " +
			consumerPackage + "CooperativeStickyAssignor," + consumerPackage + "RangeAssignor",
		"fetch.max.bytes": "1000 1000000 52428800", "message.max.bytes": "1000 60000000",
		"receive.message.max.bytes": "1000511 1000512 100000000", "queued.max.messages.kbytes": "100",
		securityProtocol: "SASL_SSL ssl PLAINTEXT", "value.deserializer": "com.example.Mine", "sasl.password": "secret",
	},
}

// oddValues are what people write by mistake, or in the other dialect.
var oddValues = []string{
	"", "0", "1", "-1", "+5", "010", "0x10", "1.5", "1e3", "30s", "5 # five", `"all"`, "ALL", "Gzip", "t", "yes",
	"True", "2147483648", "99999999999999999999", "${FROM_ELSEWHERE}",
}

func randomFile(random *rand.Rand, l Library) (given []protocol.Property) {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	usual := usualValues[l.Role]
	names := slices.Sorted(maps.Keys(usual))
	for size := 1 + random.IntN(7); len(given) < size; {
		name := pick(names)
		value := pick(strings.Fields(usual[name]))
		switch chance := random.IntN(100); {
		case chance < 8:
			value = pick(oddValues)
		case chance < 18: // Any property, of either role.
			name, value = pick(l.Dialect.Names(roles[random.IntN(2)])), pick(oddValues[:4])
		case chance < 20:
			name = pick([]string{strings.ToUpper(name), name + "s", pick(l.Dialect.Other().Names(l.Role))})
		case !l.Takes(name) && chance < 95:
			continue
		}
		if !slices.ContainsFunc(given, func(p protocol.Property) bool { return p.Name == name }) {
			given = append(given, protocol.Property{Name: name, Value: value})
		}
	}
	return given
}
