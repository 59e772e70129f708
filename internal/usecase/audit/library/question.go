package library

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
)

// standIn takes the place of a name that the service has chosen, of which only the presence matters.
const standIn = "ordeal"

var (
	identities = []string{TransactionalID, GroupID, InstanceID}
	// checkedTexts are the properties that a library defines as any text, and then takes only some words for.
	checkedTexts = []string{
		Compression, securityProtocol, OffsetReset, topicScope + Partitioner, RemoteAssignor, protocolType,
	}
	// reachesOut matches the properties that would make a client log in, or act on the process that it is in.
	reachesOut = regexp.MustCompile(`\b(ssl|sasl|https)\.|^internal\.|^enabled_events$`)
	// kafkasClass matches the classes of kafka-clients itself, and librdkafka's assignors, which are no classes.
	kafkasClass = regexp.MustCompile(
		`^(org\.apache\.kafka\.clients\.(producer|consumer)(\.internals)?\.\w+|range|roundrobin|cooperative-sticky|)$`)
	// firstWord matches all of a number or a word, and stops before anything else that a line may have caught.
	firstWord = regexp.MustCompile(`^[\w.:+-]{0,60}`)
	// oneWord matches the names that a line of the protocol can carry.
	oneWord = regexp.MustCompile(`^[\w.-]{1,200}$`)
)

// Question returns what may be asked about a client's properties, which are in the order in which they are set.
//
// A value goes into it only if it is a number, a switch, one of some words or a class of Kafka's own. So it has no
// secret and no address, and makes the library load none of the user's classes. A value with a ${PLACEHOLDER} is
// withheld as well.
func (l Library) Question(given []protocol.Property) protocol.Question {
	q := protocol.Question{Role: l.Role}
	// The rules between time-outs would otherwise take the default for one that is unknown.
	timeUnknown := slices.ContainsFunc(given, func(p protocol.Property) bool { return isTime(p) && isPlaceholder(p) })
	newProtocol := slices.ContainsFunc(given, func(p protocol.Property) bool {
		return p.Name == GroupProtocol && strings.EqualFold(p.Value, ConsumerProtocol)
	})
	hasGroup := false
	for _, p := range given {
		d, found := l.lookUp(p.Name)
		if !oneWord.MatchString(p.Name) {
			continue
		}
		value, passed := "", false
		if found && (!timeUnknown || !isTime(p)) {
			value, passed = l.harmless(d, p)
		}
		if !passed && newProtocol && p.Name == Assignors { // There it only matters that the service names one.
			value, passed = consumerPackage+"RangeAssignor", true
		}
		q.Properties = append(q.Properties, protocol.Property{Name: p.Name, Value: value, Withheld: !passed})
		hasGroup = hasGroup || p.Name == GroupID
	}
	if l.Role == drivers.AsConsumer && !hasGroup { // A service that has none in its file has one in its code.
		q.Properties = append(q.Properties, protocol.Property{Name: GroupID, Value: standIn})
	}
	return q
}

func isTime(p protocol.Property) bool { return strings.HasSuffix(p.Name, ".ms") }

func isPlaceholder(p protocol.Property) bool { return strings.Contains(p.Value, "${") }

// harmless returns a value that the library takes as it would the property's own, if there is one that may be passed.
func (l Library) harmless(d definition, p protocol.Property) (value string, passed bool) {
	switch {
	case slices.Contains(identities, d.name) && p.Value != "":
		return standIn, true
	case slices.Contains(identities, d.name):
		return "", true
	case isPlaceholder(p) || reachesOut.MatchString(d.name):
		return "", false
	case l.Dialect == Java && (d.name == PartitionerClass || d.name == Assignors):
		if slices.ContainsFunc(list(p.Value), func(class string) bool { return !kafkasClass.MatchString(class) }) {
			return "", false
		}
		return p.Value, true
	case d.name == Assignors:
		items := list(p.Value)
		for i := range items {
			items[i] = clipped(items[i])
		}
		return strings.Join(items, ","), true
	case d.kind != textKind || slices.Contains(checkedTexts, d.name):
		return clipped(p.Value), true
	}
	return "", false
}

// clipped returns a value's first word, and a question mark for anything after it. A stray backslash can join the next
// line to a value, and a library repeats a value that it refuses.
func clipped(value string) string {
	if word := firstWord.FindString(value); word != value {
		return word + "?"
	}
	return value
}

// list returns the items of a value that has commas between them.
func list(value string) []string {
	if value == "" {
		return nil
	}
	items := strings.Split(value, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}
