package framework

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

const (
	quarkus        = "Quarkus"
	kafkaConnector = "smallrye-kafka"
)

var (
	// profiled matches a key for some profiles only, and a variable such as _PROD_KAFKA_ACKS.
	profiled = regexp.MustCompile(`^%([\w,-]+)\.(.+)$|^_([A-Z0-9]+)_([A-Z0-9_]+)$`)
	// channelKey matches what follows mp.messaging.incoming. A name with a dot in it is in quotes.
	channelKey = regexp.MustCompile(`^("[^"]+"|[^.]+)\.(.+)$`)
	// channelAttributes are the ends of variables, other than client properties, that say where a channel's name ends.
	channelAttributes = []string{
		"connector", "topic", "topics", "enabled", "commit.strategy", "failure.strategy", "waitforwritecompletion",
	}
)

func isQuarkus(lines []*line) bool {
	return slices.ContainsFunc(lines, func(l *line) bool {
		return l.startsWith("quarkus.", "mp.messaging.") || l.startsWith("%") && profiled.MatchString(l.key)
	})
}

func (r *reader) readQuarkus() {
	r.syntax, r.OnJVM = colonSyntax, true
	r.applyQuarkusProfiles()
	isOwn := func(l *line) bool { return l.startsWith("mp.messaging.", "kafka.", "kafka-streams.", "quarkus.kafka") }
	addressed := filter(r.lines, isOwn)
	r.readPrefixes(filter(r.lines, func(l *line) bool { return !isOwn(l) && !l.startsWith("quarkus.") }),
		len(addressed) == 0)
	streams := filter(addressed, func(l *line) bool {
		return l.startsWith("kafka-streams.", "quarkus.kafka-streams.", "kafka.streams.", "quarkus.kafka.streams.")
	})
	hasChannels := hasKey(r.lines, "mp.messaging.")
	switch {
	case len(streams) > 0 && !hasChannels:
		r.newClient(kafkaStreams, "", "", streams).layStreams("kafka-streams.", below(r.lines, "kafka."),
			below(r.lines, "quarkus.kafka-streams."), below(r.lines, "kafka-streams."),
			below(r.lines, "kafka.streams."))
	case hasChannels || len(addressed) > 0 && len(r.Clients) == 0:
		r.noteStreamsBeside(streams)
		r.readChannels(addressed)
	case len(r.Clients) == 0:
		r.readPlain()
		return
	}
	r.account(addressed)
}

// applyQuarkusProfiles leaves in r.lines those of the deployed profiles. A packaged application's is prod.
func (r *reader) applyQuarkusProfiles() {
	named, f := r.lines, findFamily(r.Path)
	r.lines = r.loadAll(f.base, named)
	r.Profile = cmp.Or(r.Profile, f.own)
	chosen := cmp.Or(r.Profile, r.value(below(r.lines, "").get("quarkus.profile")), "default")
	if chosen == "default" || unresolved(chosen) || len(splitList(chosen)) == 0 {
		chosen = "prod"
	}
	r.NamesProfile = true
	active, known := splitList(strings.ToLower(chosen)), f.profiles
	if f.own != "" {
		active = appendNew(active, f.own)
	}
	active = slices.Insert(active, 0, r.parentProfiles(active)...)
	all := r.lines
	for _, profile := range active {
		all = append(all, r.loadAll(f.byProfile[profile], named)...)
	}
	r.lines = nil
	for _, document := range documents(all) {
		byRank := make([][]*line, len(active)+1)
		for _, l := range document {
			match := profiled.FindStringSubmatch(l.Name)
			if match == nil {
				byRank[0] = append(byRank[0], l)
				continue
			}
			l.key = match[2] + strings.ToLower(strings.ReplaceAll(match[4], "_", "."))
			l.variable = match[4] != ""
			for _, profile := range splitList(strings.ToLower(match[1] + match[3])) {
				known = append(known, profile)
				if at := slices.Index(active, profile); at >= 0 {
					byRank[at+1] = append(byRank[at+1], l)
				}
			}
		}
		r.lines = append(r.lines, slices.Concat(byRank...)...)
	}
	if len(known) > 0 {
		known = append(known, "prod")
	}
	r.noteProfiles(active, known)
}

// parentProfiles returns the profile whose keys apply where the active ones have none, and its own parents before it.
func (r *reader) parentProfiles(active []string) (parents []string) {
	const key = "quarkus.config.profile.parent"
	all := below(r.lines, "")
	for child := active[len(active)-1]; ; {
		parent := strings.ToLower(r.value(cmp.Or(all.get("%"+child+"."+key), all.get(key))))
		if parent == "" || slices.Contains(active, parent) || slices.Contains(parents, parent) {
			return parents
		}
		parents, child = slices.Insert(parents, 0, parent), parent
	}
}

// channels returns the attributes of each channel of the role, by its name.
func (r *reader) channels(prefix string) map[string]layer {
	all := map[string]layer{}
	spelled := map[string]string{} // A variable has its channel's name in another spelling.
	for _, l := range r.lines {
		rest, has := strings.CutPrefix(l.key, prefix)
		match := channelKey.FindStringSubmatch(rest)
		if !has || match == nil {
			continue
		}
		name, attribute := match[1], match[2]
		if l.variable {
			name, attribute = splitAtKnownEnd(rest, slices.Concat(r.Names.All, channelAttributes))
			name = cmp.Or(spelled[uniform(name)], strings.ReplaceAll(name, ".", "-"))
		}
		if name == "" {
			continue
		}
		if all[name] == nil {
			all[name], spelled[uniform(name)] = layer{}, name
		}
		all[name][attribute] = l
	}
	return all
}

// splitAtKnownEnd splits a dotted key before the longest of names that it ends in. It returns nothing if there is none.
func splitAtKnownEnd(key string, names []string) (start, end string) {
	for i, char := range key {
		if char == '.' && slices.Contains(names, key[i+1:]) {
			return key[:i], key[i+1:]
		}
	}
	return "", ""
}

// readChannels finds a client for each channel on Kafka. Quarkus also connects those that the file does not name, so
// with none there is one that has only the common settings.
func (r *reader) readChannels(addressed []*line) {
	const connectorPrefix = "mp.messaging.connector." + kafkaConnector + "."
	prefix := "mp.messaging." + byRole(r, "outgoing", "incoming") + "."
	channels := r.channels(prefix)
	maps.DeleteFunc(channels, func(_ string, own layer) bool {
		connector := r.beanName(own.get("connector"), kafkaConnector)
		elsewhere := connector != "" && connector != kafkaConnector && !unresolved(connector) ||
			r.value(own.get("enabled")) == "false"
		if elsewhere {
			own.markRead()
		}
		return elsewhere
	})
	if len(channels) == 0 {
		channels[""] = layer{}
		r.rule("%s names no %s channel on Kafka, so one with the common settings is judged", r.Path,
			byRole(r, "outgoing", "incoming"))
	}
	for _, name := range r.limited(slices.Sorted(maps.Keys(channels))) {
		keyPrefix := prefix + name + "."
		if name == "" {
			keyPrefix = connectorPrefix
		}
		c := r.newClient(quarkus, name, keyPrefix, addressed)
		attributes := layer{}
		for _, y := range []layer{
			below(r.lines, "kafka."), below(r.lines, connectorPrefix),
			below(r.lines, strings.ReplaceAll(connectorPrefix, "-", ".")), channels[name],
		} {
			y = r.asSmallRyeReads(y)
			c.lay(y)
			maps.Copy(attributes, y)
		}
		attributes.below("dead-letter-queue.").markRead()
		if l := attributes.get("kafka-configuration"); l != nil {
			c.Gaps = append(c.Gaps, Gap{From: l.Property, Loss: true, Order: true,
				Why: "it names a bean that holds more of the client's properties"})
		}
		byRole(r, c.readOutgoing, c.readIncoming)(attributes)
	}
}

// beanName returns a value that names a bean, which may be the service's own. It refuses a near miss of one that is
// built in, since Quarkus would find none.
func (r *reader) beanName(l *line, builtIn ...string) string {
	name := r.value(l)
	if meant, found := spelling.Typo(uniform(name), builtIn); found && name != meant && !unresolved(name) {
		r.fail(l.Errorf("%s knows no such value, and would not start; did you mean %q?%s",
			quarkus, meant, commentHint(name)))
	}
	return name
}

// asSmallRyeReads leaves out what is empty, and reads a name that has underscores or only capitals as a variable's.
func (r *reader) asSmallRyeReads(y layer) layer {
	read := layer{}
	for _, name := range slices.Sorted(maps.Keys(y)) {
		l := y[name]
		if strings.Contains(name, "_") || name == strings.ToUpper(name) {
			name = strings.ToLower(strings.ReplaceAll(name, "_", "."))
		}
		if r.value(l) == "" {
			l.read = true
		} else {
			read[name] = l
		}
	}
	return read
}

func (c *Client) readOutgoing(attributes layer) {
	if c.value(transactionalID) != "" { // Quarkus does this for a channel that is injected as KafkaTransactions.
		c.preset(acks, "all")
		c.preset(idempotence, "true")
	}
	c.preset(acks, "1")
	l := attributes.get("waitForWriteCompletion")
	c.Send = Choice{Value: Awaited, From: from(l), Text: "Quarkus acknowledges a message once its record is written"}
	if !c.flag(l, true) {
		c.Send = Choice{Value: NotAwaited, From: l.Property, Fix: l.changedTo("true"),
			Text: "with waitForWriteCompletion=false, a message is acknowledged before its record is written"}
	}
}

func (c *Client) readIncoming(attributes layer) {
	c.preset(autoCommit, "false")
	c.Commit = Choice{Value: AfterProcessing, Text: "Quarkus commits the records that have been acknowledged"}
	strategy := attributes.get("commit-strategy")
	switch name := c.r.beanName(strategy, "throttled", "latest", "ignore"); {
	case c.isTrue(autoCommit):
		if name == "ignore" {
			c.alongside = map[string][]properties.Property{autoCommit: strategy.changedTo("throttled")}
		}
		p, _ := c.setting(autoCommit)
		c.Processing = Choice{Value: KeyedPool, From: p, Fix: c.Set(autoCommit, "false"),
			Text: "Quarkus polls on a thread of its own, so auto-commit does not wait for processing"}
	case name == "", name == "throttled", name == "latest":
		c.choice(strategy, "throttled", "latest")
		c.Commit.From = from(strategy)
	case name == "ignore" && c.r.hasTransactionalChannel():
		c.choice(strategy, "ignore")
		c.Commit = Choice{Value: Transactional, From: strategy.Property,
			Text: "Quarkus leaves the commits to the transactions of an outgoing channel"}
	default:
		c.Gaps = append(c.Gaps, Gap{From: strategy.Property, Loss: true, Order: true,
			Why: "with this strategy it is not Quarkus that commits offsets to Kafka"})
	}
	l := attributes.get("failure-strategy")
	switch c.r.beanName(l, "fail", "ignore", "dead-letter-queue", "delayed-retry-topic") {
	case "", "fail":
		c.Failure = Choice{Value: Stop, From: from(l), Text: "Quarkus stops a channel at a record that fails"}
	case "ignore":
		c.Failure = Choice{Value: Skip, From: l.Property, Fix: l.changedTo("fail"),
			Text: "with failure-strategy=ignore, a record that fails is logged and committed past"}
	case "dead-letter-queue":
		c.Failure = Choice{Value: DeadLetter, From: l.Property, Text: "a record that fails goes to a dead-letter topic"}
	case "delayed-retry-topic":
		c.useRetryTopics(l)
		return
	default:
		c.Gaps = append(c.Gaps, Gap{From: l.Property, Loss: true,
			Why: "a strategy of your own decides what becomes of a record that fails"})
		return
	}
	c.choice(l, "fail", "ignore", "dead-letter-queue")
}

func (r *reader) hasTransactionalChannel() bool {
	return slices.ContainsFunc(r.lines, func(l *line) bool {
		return l.startsWith("mp.messaging.outgoing.") && strings.HasSuffix(l.key, "."+transactionalID)
	})
}
