package framework

import (
	"slices"
	"strings"
)

const kafkaConnect = "Kafka Connect"

// connectKeys are those that only a worker or a connector has.
var connectKeys = []string{
	"key.converter", "value.converter", "offset.storage.", "config.storage.topic", "status.storage.topic",
	"connector.class",
}

// connectPrefix returns what stands before Connect's keys: nothing in a worker's file, and something in an image's
// variables, a connector's JSON, or a resource of Strimzi's.
func connectPrefix(lines []*line) (prefix string, found bool) {
	for _, prefix := range []string{"", "connect.", "config.", "spec.config."} {
		if slices.ContainsFunc(connectKeys, func(key string) bool { return hasKey(lines, prefix+key) }) {
			return prefix, true
		}
	}
	return "", false
}

func isConnect(lines []*line) bool {
	_, found := connectPrefix(lines)
	return found
}

// readConnect finds a source task's producer or a sink task's consumer.
func (r *reader) readConnect() {
	prefix, _ := connectPrefix(r.lines)
	all := below(r.lines, prefix)
	rolePrefix := r.Role + "."
	if all["connector.class"] != nil || hasKey(r.lines, "spec.class") {
		rolePrefix += "override."
		r.rule("%s is a connector's, and its worker is taken to set no client property", r.Path)
	} else {
		r.rule("%s is a Connect worker's, and its connectors are taken to override no client property", r.Path)
	}
	c := r.newClient(kafkaConnect, "", prefix+rolePrefix, r.lines)
	c.lay(all.below(rolePrefix))
	byRole(r, c.readSourceTask, c.readSinkTask)(all)
	// The rest is for other clients, such as a converter's or a connector's own.
	for name, l := range all {
		l.read = l.read || !slices.Contains(r.Names.Java, name) && !strings.HasPrefix(name, r.Role+".")
	}
	r.account(r.lines)
}

func (c *Client) readSourceTask(all layer) {
	if c.choice(all.get("exactly.once.source.support"), "disabled", "preparing", "enabled") == "enabled" {
		c.force(idempotence, "true", "exactly-once source support needs idempotence")
		c.force(transactionalID, generatedID, "the worker makes its own")
	}
	c.preset(acks, "all")
	c.preset(idempotence, "false")
	c.preset(inFlight, "1")
	c.preset(deliveryTimeout, maxInt)
	c.Send = Choice{Value: Awaited, Text: "Connect stores a source's offset after its record is acknowledged"}
	if l := all.get("errors.tolerance"); c.choice(l, "none", "all") == "all" {
		c.Send = Choice{Value: NotAwaited, From: l.Property, Fix: l.changedTo("none"),
			Text: "with errors.tolerance=all, a source task goes on after a send has failed"}
	}
}

func (c *Client) readSinkTask(all layer) {
	c.preset(autoCommit, "false")
	c.preset(offsetReset, "earliest")
	c.Commit = Choice{Value: AfterProcessing, Text: "Connect commits after a sink task has flushed"}
	if p, _ := c.setting(autoCommit); c.isTrue(autoCommit) {
		c.Processing = Choice{Value: KeyedPool, From: p, Fix: c.Set(autoCommit, "false"),
			Text: "a sink task may hold records until it flushes, and auto-commit does not wait for that"}
	}
	tolerance, topic := all.get("errors.tolerance"), all.get("errors.deadletterqueue.topic.name")
	switch {
	case c.choice(tolerance, "none", "all") == "none":
		c.Failure = Choice{Value: Stop, From: from(tolerance), Text: "a sink task stops at a record that fails"}
	case c.r.value(topic) != "":
		c.Failure = Choice{Value: DeadLetter, From: topic.Property,
			Text: "a record that fails goes to the dead-letter topic"}
	default:
		c.Failure = Choice{Value: Skip, From: tolerance.Property, Fix: tolerance.changedTo("none"),
			Text: "with errors.tolerance=all and no dead-letter topic, a record that fails is skipped"}
	}
}
