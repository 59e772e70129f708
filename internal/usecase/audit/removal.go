package audit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

const (
	// takeover is how long a crashed consumer's partitions may go unread: its session is 45 s by default.
	takeover = time.Minute
	// deployment is how long a restart or a repair can be expected to take. No run lasts that long.
	deployment = time.Hour
	// runBytes is more than a run writes to one partition.
	runBytes = 64 << 20
	// unlimited is Kafka's value for a retention that removes nothing.
	unlimited = -1
	week      = 7 * 24 * time.Hour
)

// removal is how a topic removes records on purpose.
type removal struct {
	compacts bool
	// keptMillis and keptBytes are its retention, where the file gives one that applies. Otherwise they are negative.
	keptMillis, keptBytes int64
	// removalConfig holds the settings with which a run's topic removes them too.
	removalConfig map[string]string
}

func (r removal) keptUnder(d time.Duration) bool {
	return r.keptMillis >= 0 && r.keptMillis < d.Milliseconds()
}

// readRemoval gives the run each setting under which it could lose a record. It keeps the others from the run, where
// they would only make segments roll, and so flush what a power loss should take.
func (m *model) readRemoval(v *values) {
	m.removal = removal{keptMillis: unlimited, keptBytes: unlimited, removalConfig: map[string]string{}}
	policies := readPolicies(v)
	if slices.Contains(policies, "compact") {
		m.readCompaction(v, strings.Join(policies, ","))
	}
	if slices.Contains(policies, "delete") {
		m.keptMillis = m.readRetention(v, retentionMillis, deployment.Milliseconds(), "longer than the run")
		m.keptBytes = m.readRetention(v, retentionBytes, runBytes, "more than the run writes")
	}
	if len(m.removalConfig) == 0 {
		return
	}
	scaled := []string{m.scale(v, "segment.ms", "500")}
	if m.compacts {
		scaled = append(scaled,
			m.scale(v, "min.cleanable.dirty.ratio", "0.01"), m.scale(v, "min.compaction.lag.ms", "0"))
	}
	m.rule("so that Kafka removes records within seconds, the run's topic has %s", strings.Join(scaled, ", "))
	if m.keptUnder(takeover) {
		m.rule("a crashed consumer's partitions can go unread for longer than the retention of %s, "+
			"so the run keeps the group down for that long", inWords(m.keptMillis))
	}
}

// readPolicies returns cleanup.policy's items, in order and each once.
func readPolicies(v *values) []string {
	given := v.text(cleanupPolicy)
	if given == "" {
		return []string{"delete"}
	}
	// kafka-configs takes a list in brackets.
	policies := strings.Split(strings.TrimSuffix(strings.TrimPrefix(given, "["), "]"), ",")
	for i, policy := range policies {
		if policies[i] = strings.TrimSpace(policy); policies[i] != "delete" && policies[i] != "compact" {
			v.refuse(cleanupPolicy, "its value must be delete, compact, or both with a comma between%s",
				syntaxHint(given))
		}
	}
	slices.Sort(policies)
	policies = slices.Compact(policies)
	v.honoured[cleanupPolicy] = strings.Join(policies, ",")
	return policies
}

func (m *model) readCompaction(v *values, policy string) {
	if m.Keyless {
		v.refuse(cleanupPolicy, "a compacted topic refuses records without a key, so it cannot go with --keyless")
	}
	if kept, given := v.long(tombstoneMillis, 0); given && kept < deployment.Milliseconds() {
		v.cannotModel(tombstoneMillis, allClaims, fmt.Sprintf("the run deletes no key, but one that the service "+
			"deletes can come back if a replica is down for longer than %s; "+
			"`ordeal run deleted-key-returns --cluster docker` shows it", inWords(kept)))
	}
	if m.imitatedCleaner && m.transactions {
		v.cannotModel(cleanupPolicy, lossClaims, "this cluster's cleaner, unlike Kafka's, lets a transaction that is "+
			"later aborted replace a key's value; --cluster docker compacts as Kafka does")
		return
	}
	m.compacts = true
	m.removalConfig[cleanupPolicy] = policy
}

// fitRemoval leaves out of the model what the host's cleaner would get wrong.
func (a *Audit) fitRemoval(host clusters.Host) error {
	if !host.InProcess() || !a.models[0].compacts {
		return nil
	}
	a.imitatedCleaner = true
	models, err := a.models.with(func(in *inputs) { in.imitatedCleaner = true })
	if err == nil {
		a.models = models
		a.Report = a.newReport()
	}
	return err
}

// readRetention returns a limit of retention, which the run gets if it is below reach.
func (m *model) readRetention(v *values, name string, reach int64, beyond string) int64 {
	kept, given := v.long(name, math.MinInt64)
	if !given {
		return unlimited
	}
	v.honoured[name] = strconv.FormatInt(kept, 10)
	if kept >= reach {
		v.honoured[name] += " (" + beyond + ")"
	} else if kept >= 0 {
		m.removalConfig[name] = v.honoured[name]
	}
	return kept
}

// scale gives the run its own value for a setting that only decides how soon Kafka removes what it may.
func (m *model) scale(v *values, name, value string) (setting string) {
	m.removalConfig[name] = value
	v.honoured[name] = value
	// Only a number is shown, since any other text could be a secret.
	if given := v.asWritten(name, math.NaN()); math.IsNaN(given) {
		v.honoured[name] = "(run as " + value + ")"
	} else if v.value(name) != value {
		v.honoured[name] = v.value(name) + " (run as " + value + ")"
	}
	return name + "=" + value
}

// outage returns how long a run keeps the group down so that retention overtakes it, or 0. A segment has to roll and
// be found too old in that time.
func (r removal) outage() time.Duration {
	if !r.keptUnder(takeover) {
		return 0
	}
	return time.Duration(r.keptMillis)*time.Millisecond + 4*time.Second
}

// removalAssumptions says what must be true of the service if removal is to cost it nothing.
func (r removal) removalAssumptions() (texts []string) {
	if r.compacts {
		texts = append(texts, "the service needs only each key's last record, which is all that a group gets "+
			"once it is behind the cleaner (cleanup.policy)")
	}
	if r.keptMillis >= 0 && !r.keptUnder(takeover) {
		texts = append(texts, fmt.Sprintf("no group is down or behind for longer than %s, after which Kafka removes "+
			"a record, read or not (retention.ms)", inWords(r.keptMillis)))
	}
	if r.keptBytes >= 0 {
		texts = append(texts, fmt.Sprintf("no group is more than %d bytes behind in a partition, beyond which Kafka "+
			"removes a record, read or not (retention.bytes)", r.keptBytes))
	}
	return texts
}

// removalWarnings is for a retention that leaves little room, and that no run of seconds would overrun.
func (m *model) removalWarnings() []string {
	if !m.keptUnder(deployment) || m.keptUnder(takeover) {
		return nil
	}
	return []string{m.topic.known[retentionMillis].Errorf(
		"one deployment or repair can take longer than %s, and the group then loses records",
		inWords(m.keptMillis)).Error()}
}

// removalUntested says what of the topic's removal a host cannot show.
func (r removal) removalUntested(host clusters.Host) []string {
	if len(r.removalConfig) == 0 || !host.InProcess() {
		return nil
	}
	return []string{"this cluster only imitates compaction and retention, on one log for all brokers; " +
		"to test Kafka's own, where each replica removes records by itself, give --cluster docker"}
}

// inWords returns milliseconds in the largest unit that divides them.
func inWords(ms int64) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}} {
		if length := unit.length.Milliseconds(); ms == length {
			return "1 " + unit.name
		} else if ms > 0 && ms%length == 0 {
			return fmt.Sprintf("%d %ss", ms/length, unit.name)
		}
	}
	return fmt.Sprintf("%d ms", ms)
}
