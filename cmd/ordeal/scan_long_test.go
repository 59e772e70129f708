//go:build long

package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
	"github.com/ordeal-harness/ordeal/internal/usecase/scan/scantest"
	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// scanKafka is a real broker, with the real tools.
type scanKafka struct {
	*scantest.Kafka
	admin *kadm.Client
}

func TestAScanOfRealKafka(t *testing.T) {
	needTools(t, "mvn", "java", "kcat")
	kafka, err := scantest.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer kafka.Close()
	k := scanKafka{kafka, kadm.NewClient(kafka.Client)}
	t.Run("the three sources agree", k.sourcesAgree)
	t.Run("read rights are enough", k.readRightsAreEnough)
	t.Run("placement", k.placementIsNamed)
	t.Run("compaction", k.compactionIsNoGap)
}

func (k scanKafka) create(t *testing.T, topic string, partitions int32, config map[string]*string) {
	if config == nil {
		config = map[string]*string{"retention.ms": new("-1")} // the records are stamped long ago
	}
	if _, err := k.admin.CreateTopic(t.Context(), partitions, 1, config, topic); err != nil {
		t.Fatal(err)
	}
	k.awaitLeaders(t, topic, int(partitions))
}

func (k scanKafka) awaitLeaders(t *testing.T, topic string, partitions int) {
	if !wait.Until(t.Context(), time.Minute, func() bool {
		ends, err := k.admin.ListEndOffsets(t.Context(), topic)
		return err == nil && ends.Error() == nil && len(ends[topic]) == partitions
	}) {
		t.Fatal(topic, " has no leaders")
	}
}

// tool returns all that a program printed, with its log.
func tool(t *testing.T, stdin string, argv ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stdout, stderr strings.Builder
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, &stderr)
	}
	return stdout.String() + stderr.String()
}

func (k scanKafka) live(topic string, args ...string) []string {
	return append(scanArgs("--bootstrap", k.Open, "--topic", topic), args...)
}

func (k scanKafka) sourcesAgree(t *testing.T) {
	k.create(t, "orders", 3, nil)
	records := slices.Concat(orderEvents("gap", 1, 2, 5), orderEvents("repeat", 1, 2, 2), orderEvents("late", 1, 3, 2),
		orderEvents("binary\x00\x1f\"\\é", 1, 2), orderEvents("odd", 1, 2, 3, 4, 5), orderEvents("split", 1, 2, 3))
	for i := range 30 {
		records = append(records, orderEvents(fmt.Sprint("key", i), 1, 2, 3)...)
	}
	for _, r := range records {
		switch id := string(r.Headers[0].Value); {
		case strings.HasPrefix(id, "binary"):
			r.Key = append(r.Key, 0xff, 0xfe)
		case id == "odd-2":
			r.Value = nil
		case id == "odd-3":
			r.Value = []byte("not JSON")
			r.Headers = nil
		case id == "odd-4":
			r.Value = []byte("{\n\t\"event_id\": \"odd-4\",\n\t\"seq\": 4\n}")
		}
		r.Partition = int32(partitioners.Hasher("murmur2")(r.Key, 3))
		if len(r.Headers) > 0 && string(r.Headers[0].Value) == "split-3" {
			r.Partition = (r.Partition + 1) % 3
			r.Timestamp = time.UnixMilli(firstStamp + 500)
		}
	}
	seeds := []string{k.Open}
	transact(t, seeds, "a", new(kgo.TryCommit), records[:50])
	transact(t, seeds, "b", new(kgo.TryAbort), records[50:70])
	transact(t, seeds, "c", new(kgo.TryCommit), records[50:])

	consumer := k.Java("org.apache.kafka.tools.consumer.ConsoleConsumer", "--bootstrap-server", k.Open,
		"--topic", "orders", "--from-beginning", "--isolation-level", "read_committed",
		"--max-messages", fmt.Sprint(len(records)))
	for _, field := range []string{"timestamp", "partition", "offset", "key"} {
		consumer = append(consumer, "--property", "print."+field+"=true")
	}
	bare := tool(t, "", consumer...)
	java := tool(t, "", append(consumer, "--property", "print.headers=true")...)
	kcat := tool(t, "", "kcat", "-b", k.Open, "-t", "orders", "-C", "-J", "-e")

	o := expect(t, 1, "", k.live("orders", "--json")...)
	var found []string
	for _, a := range slices.Concat(o.scanResult(t).Anomalies, o.scanResult(t).Suggested) {
		found = append(found, fmt.Sprint(a.Kind, " ", a.Count, " ", a.Examples[0].Records[0].Key))
	}
	want := "sequence-gap 2 gap, duplicate-write 1 repeat, write-reorder 1 late, key-split 1 split, " +
		"write-reorder 1 split"
	if got := strings.Join(found, ", "); got != want {
		t.Errorf("the live topic has %s, want %s", got, want)
	}
	for _, dump := range []string{kcat, java, bare} {
		if got := expect(t, 1, "", scanArgs(dumpFile(t, dump), "--json")...).findings(t); got != o.findings(t) {
			t.Errorf("the live topic gives %s\nand this dump %s\n%s", o.findings(t), got, dump)
		}
	}
	k.printsLikeTheTools(t, len(records), kcat, java)
}

func (k scanKafka) printsLikeTheTools(t *testing.T, count int, kcat, java string) {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Open), kgo.ConsumeTopics("orders"),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for count > 0 && ctx.Err() == nil {
		for _, r := range client.PollFetches(ctx).Records() {
			count--
			if !strings.Contains(kcat, string(dumptest.AppendKcat(nil, r))) ||
				!strings.Contains(java, string(dumptest.AppendConsole(nil, r))) {
				t.Errorf("no tool printed %q", dumptest.AppendKcat(nil, r))
			}
		}
	}
	if count != 0 {
		t.Errorf("%d records were not compared", count)
	}
}

func (k scanKafka) readRightsAreEnough(t *testing.T) {
	ctx := t.Context()
	k.create(t, "granted", 1, nil)
	k.create(t, "withheld", 1, nil)
	records := orderEvents("alice", 1, 2, 3)
	for _, r := range records {
		r.Topic = "granted"
	}
	transact(t, []string{k.Open}, "d", new(kgo.TryCommit), records)
	right := kadm.NewACLs().Allow("User:" + scantest.User).AllowHosts("*").Topics("granted").
		ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpRead)
	if created, err := k.admin.CreateACLs(ctx, right); err != nil || created[0].Err != nil {
		t.Fatal(err, created)
	}
	state := func() string {
		ends, err := k.admin.ListEndOffsets(ctx, "granted", "withheld")
		topics, unlisted := k.admin.ListTopicsWithInternal(ctx)
		groups, ungrouped := k.admin.ListGroups(ctx)
		if err != nil || unlisted != nil || ungrouped != nil {
			t.Fatal(err, unlisted, ungrouped)
		}
		return fmt.Sprint(topics.Names(), groups.Groups(), ends.KOffsets())
	}
	before := state()
	reader := scanArgs("--bootstrap", k.Guarded, "--sasl-mechanism", "PLAIN", "--sasl-user", scantest.User,
		"--sasl-password", scantest.Password, "--topic")
	expect(t, 0, "(live): 3 records", append(reader, "granted")...)
	expect(t, 0, "(live): 2 records", append(reader, "granted", "--since", fmt.Sprint(firstStamp+1))...)
	expect(t, 4, "may not read", append(reader, "withheld")...)
	// Nothing would stop this user from leaving a group or a topic.
	expect(t, 0, "PASS", k.live("granted")...)
	expect(t, 2, "no topic", k.live("absent")...)
	if after := state(); after != before {
		t.Errorf("the cluster had %s, and now has %s", before, after)
	}
}

// placementIsNamed leaves every choice of a partition to Java's console producer or to kcat.
func (k scanKafka) placementIsNamed(t *testing.T) {
	lines := func(seq int) (text string) {
		for key := range 60 {
			text += fmt.Sprintf("customer-%d\t{\"event_id\":\"%d-%d\",\"seq\":%d}\n", key, key, seq, seq)
		}
		return text
	}
	java := func(topic string, seq int) {
		tool(t, lines(seq), k.Java("org.apache.kafka.tools.ConsoleProducer", "--bootstrap-server", k.Open,
			"--topic", topic, "--property", "parse.key=true")...)
	}
	kcat := func(topic string, seq int, more ...string) {
		tool(t, lines(seq), append([]string{"kcat", "-b", k.Open, "-t", topic, "-P", "-K", "\t"}, more...)...)
	}
	k.create(t, "grown", 6, nil)
	java("grown", 1)
	if grown, err := k.admin.UpdatePartitions(t.Context(), 12, "grown"); err != nil || grown.Error() != nil {
		t.Fatal(err, grown)
	}
	k.awaitLeaders(t, "grown", 12)
	java("grown", 2)
	o := expect(t, 3, "The topic grew from 6 to 12 partitions", k.live("grown")...)
	t.Log(o.stdout)

	k.create(t, "mixed", 6, nil)
	java("mixed", 1)
	kcat("mixed", 2)
	java("mixed", 3)
	o = expect(t, 3, "Two partitioners write this topic together: murmur2 and crc32", k.live("mixed")...)
	t.Log(o.stdout)

	k.create(t, "fnv", 7, nil)
	kcat("fnv", 1, "-X", "partitioner=fnv1a")
	expect(t, 3, "fnv1a (sarama's default) over 7 partitions: 60 records", k.live("fnv")...)
}

func (k scanKafka) compactionIsNoGap(t *testing.T) {
	k.create(t, "compacted", 1, map[string]*string{
		"cleanup.policy": new("compact"), "segment.ms": new("1000"), "min.cleanable.dirty.ratio": new("0.01"),
	})
	const keys, rounds = 10, 8
	var records []*kgo.Record
	for seq := range rounds {
		for key := range keys {
			r := orderEvents(fmt.Sprint("key", key), seq)[0]
			r.Topic = "compacted"
			r.Timestamp = r.Timestamp.Add(time.Duration(min(seq/5, 1)) * time.Minute) // which begins a segment
			records = append(records, r)
		}
	}
	for batch := range slices.Chunk(records, keys) {
		if err := k.Client.ProduceSync(t.Context(), batch...).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	if !wait.Until(t.Context(), time.Minute, func() bool {
		o := expect(t, 0, "", k.live("compacted", "--json")...)
		return o.scanResult(t).Counts.Records < keys*rounds
	}) {
		t.Error("the cleaner removed nothing")
	}
}

func TestTheScenarioOfAScanRuns(t *testing.T) {
	records := slices.Concat(orderEvents("hot", 1, 2, 3, 4, 5, 6), orderEvents("cold", 1, 2))
	for i, r := range records {
		r.Offset = int64(i)
		r.Timestamp = time.UnixMilli(firstStamp + int64(i))
	}
	scenario := filepath.Join(t.TempDir(), "incident.yaml")
	expect(t, 0, "PASS", scanArgs(kcatFile(t, records), "--scenario", scenario)...)
	expect(t, 0, "PASS", "run", scenario, "--cluster", "embedded", "--seed", "1", "--out", t.TempDir())
}
