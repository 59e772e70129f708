package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// misspelling returns the one of names that an unknown name was meant to be. Besides typos, it knows a decisive name
// that lacks its last word, and a typo that follows the role, as in producer.ack.
func misspelling(name, role string, names []string) (meant string, found bool) {
	for _, full := range decisive[role] {
		if strings.Count(name, ".") > 1 && strings.HasPrefix(full, name+".") {
			return full, true
		}
	}
	if rest, prefixed := strings.CutPrefix(name, role+"."); prefixed && !slices.Contains(names, rest) {
		name = rest
	}
	return spelling.Typo(name, names)
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])|[_-]`)

// endsInDecisiveName matches such names as KAFKA_ACKS and app.requiredAcks. Other software has retries and an
// isolation level too, so those count only if the file is all Kafka's or the name says whose they are.
func endsInDecisiveName(name, role string, allKafka bool) bool {
	name = "." + strings.ToLower(wordBoundary.ReplaceAllString(name, "$1.$2"))
	surelyKafka := allKafka || strings.Contains(name, "kafka") || strings.Contains(name, "."+role+".")
	return slices.ContainsFunc(decisive[role], func(end string) bool {
		return strings.HasSuffix(name, "."+end) && (surelyKafka || end != retries && end != isolation)
	})
}

var (
	dottedName = regexp.MustCompile(`^[A-Za-z][\w-]{0,40}([.\[]+[A-Za-z0-9][\w-]{0,40}\]?){1,12}$`)
	// secretPrefix matches a name up to where a password may follow: YAML makes keys of a password in braces.
	secretPrefix = regexp.MustCompile(`(?i)^[\w.-]{0,200}?(password|secret|jaas\.config)\.`)
)

// displayName returns a property's name, or its line if the name could be a secret. A password on a line of its own
// reads as a name with no value.
func displayName(p properties.Property) string {
	if prefix := secretPrefix.FindString(p.Name); prefix != "" {
		return strings.TrimSuffix(prefix, ".")
	}
	hasValue := p.Value != ""
	if environmentVariable.MatchString(p.Name) && hasValue ||
		dottedName.MatchString(p.Name) && (hasValue || isSpringKafka(p)) ||
		slices.Contains(knownNames(producer, consumer, topic), strings.ToLower(p.Name)) {
		return p.Name
	}
	return fmt.Sprintf("(line %d)", p.Line)
}
