package framework

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	cloudStream       = "Spring Cloud Stream"
	cloudStreamPrefix = "spring.cloud.stream."
)

// usesKafkaBinder reports whether Cloud Stream's keys may be for Kafka. They are unless they name only another broker.
func usesKafkaBinder(stream tree) bool {
	mentions := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(stream, func(n node) bool {
			key := strings.ToLower(n.key)
			namesBinder := strings.HasSuffix(key, "binder") || strings.HasSuffix(key, ".type")
			return pattern.MatchString(key) || namesBinder && pattern.MatchString(n.Value)
		})
	}
	return mentions(kafkaBinder) || !mentions(otherBroker)
}

var (
	kafkaBinder = regexp.MustCompile(`kafka|kstream|ktable`)
	// otherBroker matches the names of other systems that have acknowledgements, producers and consumers.
	otherBroker = regexp.MustCompile(`\b(rabbit|amqp|mqtt|nats|jms|activemq|artemis|pulsar|rocketmq|redis|` +
		`mongo|kinesis|sqs|pubsub|solace|servicebus)`)
	inputName  = regexp.MustCompile(`(?i)-in-\d+$|input`)
	outputName = regexp.MustCompile(`(?i)-out-\d+$|output`)
)

// binding holds the keys that bear on one binding.
type binding struct {
	name string
	// input says that it is surely a consumer's.
	input bool
	// core has those that any binder reads, and own those of Kafka's for the role. Both start with the defaults.
	core, own tree
	// boot and binder include the environment of the binder that it names.
	boot, binder tree
}

// readCloudStream finds a client for each binding of the role, and reports whether the file names any. If it does
// not, there is one with the binder's settings, as StreamBridge would make.
func (r *reader) readCloudStream(root, stream tree) (named bool) {
	var bindings []binding
	for _, name := range r.limited(slices.Concat(stream.below("bindings"), stream.below("kafka.bindings")).names()) {
		in, out := direction(stream, name)
		if b, onKafka := r.binding(root, stream, name); onKafka && (in == out || byRole(r, out, in)) {
			b.input = in
			bindings = append(bindings, b)
		}
	}
	named = len(bindings) > 0
	if !named {
		b, _ := r.binding(root, stream, "")
		bindings = append(bindings, b)
		r.rule("%s names no %s binding on Kafka, so one with the binder's settings is judged", r.Path,
			byRole(r, "output", "input"))
	}
	for _, b := range bindings {
		prefix := cloudStreamPrefix + "kafka.bindings." + b.name + "." + r.Role + "."
		if b.name == "" {
			prefix = cloudStreamPrefix + "kafka.default." + r.Role + "."
		}
		c := r.newClient(cloudStream, b.name, prefix+"configuration.", stream.lines())
		byRole(r, c.readOutput, c.readInput)(b)
	}
	return named
}

// direction says what a binding's name or keys show it to be. They may show nothing.
func direction(stream tree, name string) (in, out bool) {
	keys := slices.Concat(stream.below("bindings").child(name), stream.below("kafka.bindings").child(name))
	in, out = inputName.MatchString(name), outputName.MatchString(name)
	if in == out {
		in, out = keys.has(Consumer, "group"), keys.has(Producer)
	}
	return in, out
}

func (r *reader) binding(root, stream tree, name string) (_ binding, onKafka bool) {
	core := slices.Concat(stream.below("default"), stream.below("bindings").child(name))
	binderName := cmp.Or(r.value(core.get("binder")), r.value(stream.get("default-binder")))
	if declared := stream.below("binders").names(); binderName == "" && len(declared) == 1 {
		binderName = declared[0]
	}
	declaration := stream.below("binders").child(binderName)
	kind := cmp.Or(r.value(declaration.get("type")), binderName)
	root = slices.Concat(root, declaration.below("environment"))
	kafka := root.below(cloudStreamPrefix + "kafka")
	return binding{
		name: name, core: core,
		own:  slices.Concat(kafka.below("default"), kafka.below("bindings").child(name)).below(r.Role),
		boot: root.below("spring.kafka"), binder: kafka.below("binder"),
	}, !otherBroker.MatchString(kind)
}

// layBinder gives a client what the binder gives to all of its role.
func (c *Client) layBinder(b binding) {
	c.layBoot(b.boot)
	c.lay(b.binder.below("configuration").entries())
	c.lay(b.binder.below(c.r.Role + "-properties").entries())
}

func (c *Client) readOutput(b binding) {
	transactions := b.binder.get("transaction.transaction-id-prefix")
	if c.r.value(transactions) != "" { // One producer then serves every binding, and their own keys do nothing.
		b.own = b.binder.below("transaction.producer")
		c.key = func(name string) string {
			return cloudStreamPrefix + "kafka.binder.transaction.producer.configuration." + name
		}
	}
	key := c.key
	c.key = func(name string) string {
		if name == acks {
			return cloudStreamPrefix + "kafka.binder.required-acks"
		}
		return key(name)
	}
	c.give(acks, b.binder.get("required-acks"))
	c.give("batch.size", b.own.get("buffer-size"))
	c.give(linger, b.own.get("batch-timeout"))
	c.layBinder(b)
	c.lay(b.own.below("configuration").entries())
	c.preset(acks, "1")
	c.preset(linger, "0")

	for _, key := range []string{"producer.partition-selector-name", "producer.partition-selector-expression"} {
		if l := b.core.get(key); l != nil {
			c.Gaps = append(c.Gaps, Gap{From: l.Property, Order: true,
				Why: "a selector of your own decides whether a key stays in one partition"})
		}
	}

	c.noteProvisioning(b)

	sync := b.own.get("sync")
	switch {
	case c.r.value(transactions) != "":
		c.readTemplate(transactions)
	case c.flag(sync, false):
		c.Send = Choice{Value: Awaited, From: sync.Property, Text: "with sync, a send waits to be acknowledged"}
	default:
		c.Send = Choice{Value: NotAwaited,
			Text: "without sync, a binding's send returns before the record is acknowledged"}
	}
}

// noteProvisioning is for a binder that creates a topic weaker than the one that is audited.
func (c *Client) noteProvisioning(b binding) {
	if !c.flag(b.binder.get("auto-create-topics"), true) {
		return
	}
	for _, l := range []*line{
		cmp.Or(b.own.get("topic.replication-factor"), b.binder.get("replication-factor")),
		b.own.below("topic.properties").entries().get("min.insync.replicas"),
	} {
		if c.r.value(l) == "1" {
			c.Gaps = append(c.Gaps, Gap{From: l.Property, Loss: true,
				Why: "unless the topic exists, the binder creates one on which a write may have only one copy"})
		}
	}
}

func (c *Client) readInput(b binding) {
	c.layBinder(b)
	c.drop(autoCommit, "false", "the Kafka binder takes auto-commit only from a binding's own configuration")
	c.lay(b.own.below("configuration").entries())
	if l := b.own.get("start-offset"); c.r.value(l) != "" {
		c.giveValue(offsetReset, l, strings.ToLower(c.r.value(l)))
	}
	c.preset(autoCommit, "false")
	c.preset("auto.commit.interval.ms", "100")

	destination, group := b.core.get("destination"), b.core.get("group")
	anonymous := b.input && destination != nil && c.r.value(group) == ""
	if anonymous {
		c.preset(offsetReset, "latest")
	}
	c.preset(offsetReset, "earliest")
	if anonymous && c.value(offsetReset) == "latest" {
		c.Gaps = append(c.Gaps, Gap{From: destination.Property, Loss: true,
			Why: "the binding has no group, so each start makes a new one, which skips what was sent meanwhile"})
	}
	c.checkGroupLine(group)
	if l := b.own.get("reset-offsets"); c.flag(l, false) {
		c.Gaps = append(c.Gaps, Gap{From: l.Property, Loss: true, Order: true,
			Why: "each start then leaves the committed offsets for the start or the end of the topic"})
	}

	mode := b.own.get("ack-mode")
	c.commitByAckMode(mode, c.choice(mode, ackModes...))
	if l := b.own.get("auto-commit-offset"); !c.flag(l, true) { // Binders before 4.0 have this for a manual mode.
		c.commitByAckMode(l, "manual")
	}
	if l := b.binder.get("transaction.transaction-id-prefix"); c.r.value(l) != "" {
		c.Commit = Choice{Value: Transactional, From: l.Property,
			Text: "the binder commits a binding's offsets in its producer's transaction"}
	}
	if l := b.own.get("reactive-at-most-once"); c.flag(l, false) {
		c.Commit = Choice{Value: BeforeProcessing, From: l.Property, Fix: l.changedTo("false"),
			Text: "the reactive binder commits each record before it is processed"}
	}
	c.readBindingFailure(b, anonymous)
}

func (c *Client) readBindingFailure(b binding, anonymous bool) {
	b.own.below("dlq-producer-properties").markRead()
	deadLetters, handler := b.own.get("enable-dlq"), b.own.get("common-error-handler-bean-name")
	switch {
	case c.flag(deadLetters, false):
		c.Failure = Choice{Value: DeadLetter, From: deadLetters.Property,
			Text: "a record that keeps failing goes to the binding's dead-letter topic"}
		if anonymous {
			c.r.fail(deadLetters.Errorf("it needs the binding to have a group, so %s would not start", c.Name))
		}
	case handler != nil:
		c.Failure = Choice{From: handler.Property, Text: "the service's own error handler gets a failing record"}
	default:
		c.Failure = Choice{Value: Skip, Text: "without enable-dlq, a record that keeps failing is committed past"}
	}
}
