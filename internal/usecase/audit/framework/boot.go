package framework

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// SpringBoot is the Behaviour.Name of the clients that Boot itself makes.
const SpringBoot = "Spring Boot"

// bootKey is a key below spring.kafka that Boot converts.
type bootKey struct {
	// property is the client's that it sets, if it sets one.
	property string
	convert  converter
	// text says that an empty value reaches the client. Otherwise it leaves the key unset.
	text bool
}

var ackModes = []string{"batch", "record", "time", "count", "count_time", "manual", "manual_immediate"}

// bootKeys is tested against Boot's own binder.
var bootKeys = map[string]bootKey{
	"producer.acks":                  {acks, toText, true},
	"producer.batch-size":            {"batch.size", toBytes, false},
	"producer.buffer-memory":         {"buffer.memory", toBytes, false},
	"producer.compression-type":      {"compression.type", toText, true},
	"producer.key-serializer":        {"key.serializer", toText, false},
	"producer.retries":               {"retries", toInteger, false},
	"producer.transaction-id-prefix": {"", toText, true},

	"consumer.auto-commit-interval": {"auto.commit.interval.ms", toMilliseconds, false},
	"consumer.auto-offset-reset":    {offsetReset, toText, true},
	"consumer.enable-auto-commit":   {autoCommit, toBoolean, false},
	"consumer.fetch-max-wait":       {"fetch.max.wait.ms", toMilliseconds, false},
	"consumer.fetch-min-size":       {"fetch.min.bytes", toBytes, false},
	"consumer.group-id":             {"group.id", toText, false},
	"consumer.heartbeat-interval":   {"heartbeat.interval.ms", toMilliseconds, false},
	"consumer.isolation-level":      {isolation, toEnum("read_uncommitted", "read_committed"), false},
	"consumer.max-poll-interval":    {"max.poll.interval.ms", toMilliseconds, false},
	"consumer.max-poll-records":     {"max.poll.records", toInteger, false},

	"listener.ack-count":    {"", positive(toInteger), false},
	"listener.ack-mode":     {"", toEnum(ackModes...), false},
	"listener.ack-time":     {"", positive(toMilliseconds), false},
	"listener.async-acks":   {"", toBoolean, false},
	"listener.concurrency":  {"", positive(toInteger), false},
	"listener.poll-timeout": {"", toMilliseconds, false},
	"listener.type":         {"", toEnum("single", "batch"), false},
	"retry.topic.enabled":   {"", toBoolean, false},
}

// checkBootKeys refuses what Boot cannot bind. One bad key stops the whole application, whichever role it is for.
func (r *reader) checkBootKeys(boot tree) {
	for _, key := range slices.Sorted(maps.Keys(bootKeys)) {
		l := boot.get(key)
		if value := r.value(l); value != "" && !unresolved(value) {
			converted, err := bootKeys[key].convert(value)
			if l.Form == properties.Unquoted && isBoolean(converted) && (l.Value == "0" || l.Value == "1") {
				err = errors.New("YAML makes a number of its value, which must be true or false")
			}
			if err != nil {
				r.fail(l.Errorf("%w, or %s would not start%s", err, SpringBoot, commentHint(value)))
			}
		}
	}
	for _, section := range []string{Producer, Consumer, "listener"} {
		if l := boot.get(section); l != nil && l.Value != "" && len(boot.below(section)) == 1 {
			r.fail(l.Errorf("it has a value where keys should be; YAML needs a space after a colon"))
		}
	}
}

func isBoolean(value string) bool { return value == "true" || value == "false" }

func commentHint(value string) string {
	if strings.ContainsAny(value, `#"'`) {
		return "; in a properties file, quotes and a # after the value are part of it"
	}
	return ""
}

// layBoot gives a client what KafkaProperties builds for its role.
func (c *Client) layBoot(boot tree) {
	role := c.r.Role
	c.lay(boot.below("properties").entries())
	if role == Consumer && c.r.value(boot.get("consumer.isolation-level")) == "" {
		own := boot.below("consumer.properties").entries()
		if own[isolation] == nil {
			c.drop(isolation, "read_uncommitted", "Spring Boot sets isolation.level from its own default afterwards; "+
				`did you mean "spring.kafka.consumer.isolation-level"?`)
			c.preset(isolation, "read_uncommitted")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(bootKeys)) {
		known, l := bootKeys[key], boot.get(key)
		value := c.r.value(l)
		if l == nil || known.property == "" || !strings.HasPrefix(key, role) || value == "" && !known.text {
			continue
		}
		if converted, err := known.convert(value); err == nil {
			value = converted
		}
		c.giveValue(known.property, l, value)
	}
	c.lay(boot.below(role + ".properties").entries())
}

// readBoot finds the client behind a KafkaTemplate or a @KafkaListener.
func (r *reader) readBoot(boot tree) {
	c := r.newClient(SpringBoot, "", "", boot.lines())
	c.key = func(name string) string {
		for key, known := range bootKeys {
			if known.property == name && strings.HasPrefix(key, r.Role) {
				return "spring.kafka." + key
			}
		}
		if name == transactionalID {
			return "spring.kafka.producer.transaction-id-prefix"
		}
		return "spring.kafka." + r.Role + ".properties." + name
	}
	c.layBoot(boot)
	prefix := boot.get("producer.transaction-id-prefix")
	// Any value but false makes Boot's transaction manager, which a listener's container then uses.
	managed := prefix != nil && !strings.EqualFold(r.value(prefix), "false")
	if r.Role == Producer {
		c.readTemplate(prefix)
	} else {
		c.readListener(boot)
		if managed {
			c.Commit = Choice{Value: Transactional, From: prefix.Property,
				Text: "Spring commits a listener's offsets in the producer's transaction"}
		}
	}
	c.Boot = r.sources(boot)
	c.adopt(r.Bound, boot)
}

func (c *Client) readTemplate(transactionPrefix *line) {
	c.Send = Choice{Value: NotAwaited, Text: "KafkaTemplate.send returns before the record is acknowledged, " +
		"and a failure is only logged unless the service waits for the result"}
	c.give(transactionalID, transactionPrefix)
	if transactionPrefix != nil || c.value(transactionalID) != "" {
		c.preset(idempotence, "true")
		c.Send = Choice{Value: Awaited, From: from(transactionPrefix), Text: "a failed send fails its transaction"}
	}
}

func (c *Client) readListener(boot tree) {
	c.preset(autoCommit, "false")
	modeLine := boot.get("listener.ack-mode")
	mode := c.choice(modeLine, ackModes...)
	if l := boot.get("listener.async-acks"); c.flag(l, false) {
		modeLine, mode = l, "manual" // The container takes that mode, whatever is set.
		c.Gaps = append(c.Gaps, Gap{From: l.Property, Why: "records may then be finished out of order", Order: true})
	}
	c.commitByAckMode(modeLine, mode)
	if typeLine := boot.get("listener.type"); mode == "record" && uniform(c.r.value(typeLine)) == "batch" {
		c.r.fail(modeLine.Errorf("a batch listener cannot acknowledge each record, so %s would not start", c.Name))
	}
	c.Failure = Choice{Value: Skip, Text: "Spring's default error handler tries a failing record ten times, " +
		"logs it and commits past it"}
	if l := boot.get("retry.topic.enabled"); c.flag(l, false) {
		c.useRetryTopics(l)
	}
}

// commitByAckMode is what spring-kafka's listener container does.
func (c *Client) commitByAckMode(l *line, mode string) {
	c.Commit = Choice{Value: AfterProcessing, From: from(l), Text: "Spring commits after its listener has returned"}
	if !strings.HasPrefix(mode, "manual") {
		return
	}
	c.Commit = Choice{From: l.Property, Text: "Spring commits when the listener acknowledges"}
	if c.isTrue(autoCommit) {
		c.r.fail(l.Errorf("manual acknowledgement cannot go with auto-commit, so %s would not start", c.Name))
	}
}

func (c *Client) useRetryTopics(l *line) {
	c.Failure = Choice{Value: DeadLetter, From: l.Property,
		Text: "a record that keeps failing goes through retry topics to a dead-letter topic"}
	c.Gaps = append(c.Gaps, Gap{From: l.Property, Order: true,
		Why: "a record that goes to a retry topic is overtaken; `ordeal run outage-retry-topic` shows it"})
}

// warnOfBootTypos is for keys that Boot passes over, and that look like one that it binds.
func (r *reader) warnOfBootTypos(boot tree) {
	keys := slices.Sorted(maps.Keys(bootKeys))
	for _, n := range boot {
		if n.read || r.isForOtherRole(n.line) || !showable.MatchString(n.Name) {
			continue
		}
		key := strings.Join(words(n.key)[min(2, len(words(n.key))):], ".")
		meant, found := spelling.Typo(key, keys)
		if !found && strings.HasSuffix(key, "ack.mode") {
			meant, found = "listener.ack-mode", true
		}
		if found && !strings.HasSuffix(key, "serializer") {
			n.read = true
			r.warn(n.Property, "it has no effect; did you mean %q?", "spring.kafka."+meant)
		}
	}
}
