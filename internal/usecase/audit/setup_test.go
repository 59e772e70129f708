package audit

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

// services are files that are each safe alone, but for those whose names say otherwise.
var services = deployed{
	"java":       "buffer.memory=1000000|",
	"java-weak":  "buffer.memory=1000000|acks=1|",
	"rd":         "sasl.password=hunter2|queue.buffering.max.ms=5|enable.idempotence=true|",
	"rd-murmur":  "partitioner=murmur2_random|enable.idempotence=true|",
	"rd-repeats": "queue.buffering.max.ms=5|",
	"either":     "enable.idempotence=true|",
	"reads":      "group.id=g|enable.auto.commit=false|",
	"rd-loses":   "group.id=g|queued.min.messages=10|",
	"java-auto":  "group.id=g|exclude.internal.topics=true|",
	"java-txn":   "buffer.memory=1000000|transactional.id=t|",
	"same-txn":   "buffer.memory=2000000|transactional.id=t|",
	"strings":    "buffer.memory=1000000|key.serializer=org.apache.kafka.common.serialization.StringSerializer|",
	"strings-2":  "buffer.memory=2000000|key.serializer=org.apache.kafka.common.serialization.StringSerializer|",
	"longs":      "buffer.memory=1000000|key.serializer=org.apache.kafka.common.serialization.LongSerializer|",
}

func auditOf(producers, consumers string) (*Audit, error) {
	p, c := strings.Fields(producers), strings.Fields(consumers)
	return New(Request{
		Producer: p[0], MoreProducers: p[1:], Consumer: c[0], MoreConsumers: c[1:], Imitate: true,
		Claim: history.Claim{Delivery: history.AtLeastOnce, Order: history.KeyOrder}, Service: Service{MinISR: 2},
	})
}

func TestSeveralFilesAreJudgedAndMendedTogether(t *testing.T) {
	for _, c := range []struct{ producers, consumers, risks, changes string }{
		{"java rd-murmur", "reads java-auto", "", ""},
		{"java java=either", "reads", "", ""},
		{"rd librdkafka=either", "reads", "", ""},
		{"librdkafka=either", "java-auto", "", ""},
		{"java rd", "reads", "key-reorder", "producer 2 rd partitioner=murmur2_random"},
		{"librdkafka=either java", "reads", "key-reorder", "producer either partitioner=murmur2_random"},
		{"rd-murmur java-weak", "reads", "lost-write write-reorder key-reorder", "producer 2 java-weak acks=all"},
		{"java", "java-auto rd-loses", "lost-delivery", "consumer 2 rd-loses enable.auto.commit=false"},
		{
			"java java-txn", "rd-loses java-auto", "lost-delivery aborted-read uncommitted-read",
			"consumer rd-loses enable.auto.commit=false; consumer 2 java-auto isolation.level=read_committed",
		},
		{
			"java rd-repeats", "reads", "write-reorder key-reorder",
			"producer 2 rd-repeats enable.idempotence=true; producer 2 rd-repeats partitioner=murmur2_random",
		},
	} {
		t.Run(c.producers+" to "+c.consumers, func(t *testing.T) {
			t.Chdir(services.save(t, asItIs))
			a, err := auditOf(c.producers, c.consumers)
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(a.models.risks(a.Claim), " "); got != c.risks {
				t.Fatalf("the risks are %q, want %q", got, c.risks)
			}
			f := a.fix()
			if c.risks == "" {
				return
			}
			changes := each(f.reported(), func(c Change) string { return c.Role + " " + c.File + " " + c.Text })
			if got := strings.Join(changes, "; "); got != c.changes {
				t.Errorf("the changes are %q, want %q", got, c.changes)
			}
			document, _ := json.Marshal(a.Report)
			if all := f.patch.content + a.Report.Text("") + string(document); strings.Contains(all, "hunter2") {
				t.Errorf("a secret is shown:\n%s", all)
			}
			gitApply(t, f.patch)
			if a, err = auditOf(c.producers, c.consumers); err != nil || len(a.models.risks(a.Claim)) > 0 {
				t.Errorf("the patched files are not safe (%v)", err)
			}
		})
	}
}

func TestEachFileHasItsOwnClientAndEachGroupItsFaults(t *testing.T) {
	t.Chdir(services.save(t, asItIs))
	a, err := auditOf("java rd", "rd-loses java-auto")
	if err != nil {
		t.Fatal(err)
	}
	faults := a.models.faults(clusters.Host{})
	s, err := a.models.scenario(a.Claim, faults, realClients)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range s.Workload.Producers {
		got = append(got, p.Client.Name(), p.Partitioner)
	}
	for _, g := range s.Workload.Consumers {
		got = append(got, g.Client.Name(), g.Name)
	}
	for _, f := range faults.faults {
		if f["kind"] == crashConsumer {
			got = append(got, fmt.Sprint(f["group"]))
		}
	}
	const want = "java murmur2 librdkafka crc32 librdkafka service java service2 service service service2 service2"
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	command := a.command(clusters.Host{}, 1)
	if !strings.Contains(command, "--producer java --producer rd --consumer rd-loses --consumer java-auto") ||
		a.Report.Files["consumer 2"] != "java-auto" {
		t.Errorf("the command is %s, and the files are %v", command, a.Report.Files)
	}
}

func TestFilesThatCannotBeAuditedTogetherAreRefused(t *testing.T) {
	t.Chdir(services.save(t, asItIs))
	for producers, want := range map[string]string{
		"java either":                        "give --producer java=either or --producer librdkafka=either",
		"java ./java":                        "--producer ./java is given twice",
		"java librdkafka=":                   "--producer needs a file each time",
		"java missing":                       "missing",
		"java rd rd-murmur java-weak either": "the limit is 4",
	} {
		if _, err := auditOf(producers, "reads"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", producers, err, want)
		}
	}
}

func TestFilesThatAreEachSafeCanClash(t *testing.T) {
	t.Chdir(services.save(t, asItIs))
	for _, c := range []struct{ producers, consumers, want string }{
		{"strings strings-2", "reads", ""},
		{"strings longs", "reads", "key.serializer cannot be modelled"},
		{"java-txn same-txn", "java-auto", "each would fence the other"},
		{"java", "reads java-auto", "the same group.id"},
		{"rdkafka=rd", "reads", "is not a library"},
	} {
		var said string
		if a, err := auditOf(c.producers, c.consumers); err != nil {
			said = err.Error()
		} else {
			said = strings.Join(append(a.Report.unmodelledReasons(), a.Report.Warnings...), "; ")
		}
		if (said == "") != (c.want == "") || !strings.Contains(said, c.want) {
			t.Errorf("%s to %s: got %q, want %q", c.producers, c.consumers, said, c.want)
		}
	}
}
