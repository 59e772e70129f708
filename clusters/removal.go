package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// longRetention outlasts the longest run.
const longRetention = 48 * time.Hour

var retentionUnits = []struct {
	name string
	unit time.Duration
}{{"retention.ms", time.Millisecond}, {"retention.minutes", time.Minute}, {"retention.hours", time.Hour}}

// checkRemoval says what is wrong with a setting of retention or compaction, or returns "".
func checkRemoval(name, value string) string {
	if _, err := strconv.ParseInt(value, 10, 64); err != nil && strings.HasPrefix(name, "retention.") {
		return fmt.Sprintf("must be a whole number, not %q", value)
	}
	for policy := range strings.SplitSeq(value, ",") {
		if name == "cleanup.policy" && !slices.Contains([]string{"delete", "compact"}, strings.TrimSpace(policy)) {
			return fmt.Sprintf("must be delete, compact, or both with a comma between, not %q", value)
		}
	}
	return ""
}

// setting returns a topic's own setting, or else the brokers' default for it.
func (t Topic) setting(s Spec, name string) string {
	return cmp.Or(t.Config[name], s.Config["log."+name])
}

// Compacts says whether Kafka compacts the topic.
func (t Topic) Compacts(s Spec) bool {
	return strings.Contains(t.setting(s, "cleanup.policy"), "compact")
}

// OnlyCompacts says that no retention applies to the topic, and that its records cannot be deleted.
func (t Topic) OnlyCompacts(s Spec) bool {
	return strings.TrimSpace(t.setting(s, "cleanup.policy")) == "compact"
}

// Removes says whether Kafka may remove the topic's records during a run, by compaction or by retention.
func (t Topic) Removes(s Spec) bool {
	if bytes, err := strconv.Atoi(t.setting(s, "retention.bytes")); t.Compacts(s) || err == nil && bytes >= 0 {
		return true
	}
	for _, r := range retentionUnits {
		if n, err := strconv.ParseInt(t.setting(s, r.name), 10, 64); err == nil {
			return n >= 0 && n < int64(longRetention/r.unit)
		}
	}
	return false
}

// quickRemoval holds the defaults of a topic that Removes. Kafka removes nothing from the segment that it writes to,
// and by default rolls that once a week.
func (t Topic) quickRemoval(s Spec) map[string]string {
	defaults := map[string]string{}
	if t.Removes(s) && s.Config["log.roll.ms"] == "" {
		defaults["segment.ms"] = "500"
	}
	if t.Compacts(s) && s.Config["log.cleaner.min.cleanable.ratio"] == "" {
		defaults["min.cleanable.dirty.ratio"] = "0.01"
	}
	return defaults
}

// Keeping returns the topic with settings under which Kafka removes nothing.
func (t Topic) Keeping(s Spec) Topic {
	if t.Removes(s) {
		config := map[string]string{}
		maps.Copy(config, t.Config)
		maps.Copy(config, map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"})
		t.Config = config
	}
	return t
}

// TrimLog deletes all that can be read in each partition of a topic, as kafka-delete-records does.
func (c *Cluster) TrimLog(ctx context.Context, topic string) (Proof, error) {
	if err := c.require(Topology); err != nil {
		return Proof{}, err
	}
	var trimmed int64
	err := c.await(ctx, topicTimeout, func(ctx context.Context) error {
		more, err := c.admin.DeleteRecords(ctx, topic)
		trimmed += more
		return err
	})
	return Proof{Landed: trimmed > 0, Measured: fmt.Sprintf("the logs' starts moved by %d offsets", trimmed)}, err
}

// RecreateTopic deletes a topic, and after absent creates it again with as many partitions.
func (c *Cluster) RecreateTopic(ctx context.Context, topic string, t Topic, absent time.Duration) (Proof, error) {
	if err := c.require(Topology); err != nil {
		return Proof{}, err
	}
	partitions := c.Partitions(ctx, topic)
	if len(partitions) == 0 {
		return Proof{Measured: "no broker listed the topic"}, nil
	}
	var held int64
	for _, end := range c.EndOffsets(ctx, partitions) {
		held += max(end, 0)
	}
	t.Partitions = len(partitions)
	err := c.DeleteTopics(ctx, []string{topic})
	if errors.Is(err, admin.ErrRefused) {
		return Proof{Measured: err.Error()}, nil
	}
	if err == nil && wait.For(ctx, absent) {
		err = c.CreateTopics(ctx, []string{topic}, t)
	}
	return Proof{Landed: held > 0, Measured: fmt.Sprintf("no broker listed the topic, which had %d offsets", held)}, err
}
