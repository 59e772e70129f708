package audit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// precedence orders the ways to set one property. The higher wins, and of equals the later.
type precedence int

const (
	plainKey        precedence = iota // acks
	commonKey                         // spring.kafka.properties.acks
	springKey                         // spring.kafka.producer.acks
	roleSpecificKey                   // spring.kafka.producer.properties.acks
)

// springKeys gives what each key below spring.kafka sets. The empty ones change nothing, and are listed so that they
// are not taken for typos.
var springKeys = map[string]struct{ role, property string }{
	"producer.acks":                  {producer, acks},
	"producer.retries":               {producer, retries},
	"producer.batch-size":            {producer, batchSize},
	"producer.compression-type":      {producer, compression},
	"producer.transaction-id-prefix": {producer, transactionalID},
	"producer.key-serializer":        {producer, keySerializer},
	"consumer.enable-auto-commit":    {consumer, autoCommit},
	"consumer.auto-offset-reset":     {consumer, offsetReset},
	"consumer.isolation-level":       {consumer, isolation},
	"consumer.max-poll-records":      {consumer, "max.poll.records"},
	"listener.ack-mode":              {consumer, ackMode},
	"listener.async-acks":            {consumer, asyncAcks},
	"retry.topic.enabled":            {consumer, retryTopics},

	"producer.buffer-memory": {}, "producer.value-serializer": {}, "producer.client-id": {},
	"producer.bootstrap-servers": {}, "consumer.bootstrap-servers": {}, "consumer.auto-commit-interval": {},
	"consumer.fetch-max-wait": {}, "consumer.fetch-min-size": {}, "consumer.group-id": {}, "consumer.client-id": {},
	"consumer.heartbeat-interval": {}, "consumer.max-poll-interval": {},
	"consumer.key-deserializer": {}, "consumer.value-deserializer": {},
	"listener.ack-time": {}, "listener.ack-count": {}, "listener.type": {}, "listener.client-id": {},
}

var (
	springPrefix = regexp.MustCompile(`(?i)^spring[._]kafka[._]`)
	// passedThrough matches the keys whose ends Spring gives to the client as they are.
	passedThrough = regexp.MustCompile(`^(?:(producer|consumer)\.)?properties\.?\[?(.+?)\]?$`)
	// separators removes what Spring's relaxed binding ignores.
	separators = strings.NewReplacer("-", "", "_", "", ".", "")
)

func isSpringKafka(p properties.Property) bool { return springPrefix.MatchString(p.Name) }

// fromSpring translates a key below spring.kafka. It returns the name "" for one that is not for this role or
// changes nothing.
func fromSpring(p properties.Property, role string) (name string, _ precedence, _ error) {
	key := strings.ToLower(springPrefix.ReplaceAllString(p.Name, ""))
	if !strings.Contains(key, ".") { // It is an environment variable.
		key = strings.ReplaceAll(key, "_", ".")
	}
	if match := passedThrough.FindStringSubmatch(key); match != nil {
		switch match[1] {
		case "":
			return match[2], commonKey, nil
		case role:
			return match[2], roleSpecificKey, nil
		}
		return "", plainKey, nil
	}
	if key == role && p.Value != "" {
		return "", plainKey, p.Errorf("it has a value where keys should be; YAML needs a space after a colon")
	}
	if strings.HasPrefix(key, "streams.") {
		return streams, springKey, nil
	}
	for known, sets := range springKeys {
		if separators.Replace(known) != separators.Replace(key) {
			continue
		}
		if sets.role != role {
			return "", plainKey, nil
		}
		return sets.property, springKey, nil
	}
	return key, plainKey, springTypo(p, key, role)
}

// springTypo returns an error if a key that Spring does not know looks like one that matters.
func springTypo(p properties.Property, key, role string) error {
	if meant, found := spelling.Typo(key, slices.Sorted(maps.Keys(springKeys))); found {
		return p.Errorf("Spring has no such key; did you mean %q?", "spring.kafka."+meant)
	}
	if meant, found := spelling.Typo(strings.TrimPrefix(key, role+"."), decisive[role]); found {
		return p.Errorf("Spring has no such key, and would not pass it on; did you mean %q?",
			"spring.kafka."+role+".properties."+meant)
	}
	return nil
}
