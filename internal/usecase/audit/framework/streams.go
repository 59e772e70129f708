package framework

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	kafkaStreams = "Kafka Streams"
	guarantee    = "processing.guarantee"
)

func isStreams(lines []*line) bool {
	keys := below(lines, "")
	// Any application may have an id, but Streams takes no group or serializer.
	return hasKey(lines, guarantee, "num.stream.threads", "default.key.serde", "default.value.serde") ||
		keys["application.id"] != nil && keys["bootstrap.servers"] != nil &&
			!hasKey(lines, "group.id", "key.serializer", "value.serializer", "key.deserializer", "value.deserializer")
}

func (r *reader) readStreams() {
	r.newClient(kafkaStreams, "", "", r.lines).layStreams("", below(r.lines, ""))
	r.account(r.lines)
}

func (r *reader) readBootStreams(boot tree) {
	const prefix = "spring.kafka.streams.properties."
	r.newClient(kafkaStreams, "", "", boot.lines()).layStreams(prefix, bootStreamsLayers(boot)...)
}

func bootStreamsLayers(boot tree) []layer {
	typed := layer{}
	if l := boot.get("streams.replication-factor"); l != nil {
		typed["replication.factor"] = l
	}
	return []layer{boot.below("properties").entries(), typed, boot.below("streams.properties").entries()}
}

// readStreamsBinder finds a client for each function of Cloud Stream's binder for Kafka Streams.
func (r *reader) readStreamsBinder(boot, stream tree) {
	const key = "kafka.streams.binder"
	binder := stream.below(key)
	common := append(bootStreamsLayers(boot), binder.below("configuration").entries(),
		withPrefix("producer.", binder.below("producer-properties").entries()),
		withPrefix("consumer.", binder.below("consumer-properties").entries()))
	names := r.limited(binder.below("functions").names())
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		own := binder.below("functions").child(name).below("configuration").entries()
		c := r.newClient(kafkaStreams, name, "", stream.lines())
		c.layStreams(cloudStreamPrefix+key+".configuration.", append(slices.Clone(common), own)...)
		if l := binder.get("deserialization-exception-handler"); r.Role == Consumer &&
			uniform(r.value(l)) == "logandcontinue" {
			c.Failure = Choice{Value: Skip, From: l.Property, Fix: l.changedTo("logAndFail"), Text: streamsSkips}
		}
	}
	for _, name := range stream.below("kafka.streams.bindings").names() {
		own := stream.below("kafka.streams.bindings").child(name).below(r.Role + ".configuration").entries()
		for _, property := range r.Names.Decisive {
			if l := own.get(property); l != nil {
				r.gaps = append(r.gaps, Gap{From: l.Property, Loss: true, Order: true,
					Why: "Ordeal does not know which function the binding belongs to; set it for the function"})
			}
		}
	}
}

func withPrefix(prefix string, y layer) layer {
	prefixed := layer{}
	for name, l := range y {
		prefixed[prefix+name] = l
	}
	return prefixed
}

// noteStreamsBeside says that a file's Streams keys are not those of the clients that are judged.
func (r *reader) noteStreamsBeside(lines []*line) {
	for _, l := range lines {
		l.read = true
		r.rule("%s also configures Kafka Streams, which has clients of its own; they are not judged", r.Path)
		if name := r.meant(l); name != "" && showable.MatchString(l.Name) {
			r.warn(l.Property, "it has no effect on the %s that is judged; "+
				"to judge Kafka Streams, audit a file with only its keys", r.Role)
		}
	}
}

const streamsSkips = "Kafka Streams logs a record that fails, and commits past it"

// layStreams does what StreamsConfig does with layers of its properties, whose keys start with keyPrefix.
func (c *Client) layStreams(keyPrefix string, layers ...layer) {
	all := layer{}
	for _, y := range layers {
		maps.Copy(all, y)
	}
	c.key = func(name string) string { return keyPrefix + c.r.Role + "." + name }
	for _, other := range []string{"admin.", "restore.consumer.", "global.consumer.", "topic."} {
		all.below(other).markRead()
	}
	c.lay(all)
	c.lay(all.below(c.r.Role + "."))
	mode := all.get(guarantee)
	// Streams before 4.0 has the last two.
	chosen := c.choice(mode, "at_least_once", "exactly_once_v2", "exactly_once", "exactly_once_beta")
	if mode != nil && c.r.value(mode) != chosen {
		c.r.fail(mode.Errorf("its value must be at_least_once or exactly_once_v2, or %s would not start", c.Name))
	}
	once := chosen != "at_least_once"
	if c.r.Role == Producer {
		c.readStreamsProducer(all, once)
		return
	}
	c.lay(all.below("main.consumer."))
	c.preset("max.poll.records", "1000")
	c.preset(offsetReset, "earliest")
	c.force(autoCommit, "false", "Kafka Streams commits by itself")
	c.drop("partition.assignment.strategy", "", "Kafka Streams has an assignor of its own")
	c.drop("group.protocol", c.value("group.protocol"), "")
	c.Commit = Choice{Value: AfterProcessing, Text: "Kafka Streams commits after it has processed and flushed"}
	if once {
		c.force(isolation, "read_committed", "exactly-once processing reads only committed records")
		c.Commit = Choice{Value: Transactional, From: mode.Property,
			Text: "Kafka Streams commits its offsets in its producer's transaction"}
	}
	c.Failure = Choice{Value: Stop, Text: "Kafka Streams stops at a record that fails"}
	for _, name := range []string{"default.deserialization", "deserialization", "processing"} {
		l := all.get(name + ".exception.handler")
		switch class := c.r.value(l); {
		case strings.Contains(class, ".LogAndContinue"):
			c.Failure = Choice{Value: Skip, From: l.Property, Text: streamsSkips,
				Fix: l.changedTo(strings.Replace(class, ".LogAndContinue", ".LogAndFail", 1))}
		case class != "" && !strings.Contains(class, ".LogAndFail") && c.Failure.Value != Skip:
			c.Failure = Choice{From: l.Property, Text: "the service's own handler gets a failing record"}
		}
	}
}

func (c *Client) readStreamsProducer(all layer, once bool) {
	c.preset(linger, "100")
	c.Send = Choice{Value: Awaited, Text: "Kafka Streams waits for its sends before it commits"}
	for _, name := range []string{"default.production.exception.handler", "production.exception.handler"} {
		if l := all.get(name); c.r.value(l) != "" && !strings.HasSuffix(l.Value, ".DefaultProductionExceptionHandler") {
			c.Gaps = append(c.Gaps, Gap{From: l.Property, Loss: true,
				Why: "a handler of your own decides whether a record that cannot be sent is dropped"})
		}
	}
	if l := all.get("replication.factor"); c.r.value(l) == "1" {
		c.Gaps = append(c.Gaps, Gap{From: l.Property, Loss: true,
			Why: "if the topology repartitions or keeps state, its own topics for that have one replica"})
	}
	if !once {
		return
	}
	c.preset(deliveryTimeout, maxInt)
	c.force(idempotence, "true", "exactly-once processing needs idempotence")
	c.force(transactionalID, generatedID, "Kafka Streams makes its own")
	if p, _ := c.setting(inFlight); p.Line > 0 {
		if n, _ := strconv.Atoi(p.Value); n > 5 {
			c.r.fail(p.Errorf("exactly-once processing allows at most 5, so %s would not start", c.Name))
		}
	}
}
