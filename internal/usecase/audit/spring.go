package audit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// springKeys gives what each key below spring.kafka means: a role and a property, or nothing.
var springKeys = map[string][2]string{
	"producer.acks": {producer, acks}, "producer.retries": {producer, retries}, "producer.batch-size": {producer, "batch.size"},
	"producer.compression-type": {producer, "compression.type"}, "producer.transaction-id-prefix": {producer, "transactional.id"},
	"producer.key-serializer":     {producer, "key.serializer"},
	"consumer.enable-auto-commit": {consumer, autoCommit}, "consumer.auto-offset-reset": {consumer, offsetReset},
	"consumer.isolation-level": {consumer, isolation}, "consumer.max-poll-records": {consumer, "max.poll.records"},
	"listener.ack-mode": {consumer, "ack-mode"}, "listener.async-acks": {consumer, "async-acks"}, "retry.topic.enabled": {consumer, "retry-topics"},

	"producer.buffer-memory": {}, "producer.value-serializer": {}, "producer.client-id": {}, "producer.bootstrap-servers": {},
	"consumer.auto-commit-interval": {}, "consumer.fetch-max-wait": {}, "consumer.fetch-min-size": {}, "consumer.group-id": {}, "consumer.client-id": {},
	"consumer.heartbeat-interval": {}, "consumer.key-deserializer": {}, "consumer.value-deserializer": {}, "consumer.max-poll-interval": {},
	"consumer.bootstrap-servers": {}, "listener.ack-time": {}, "listener.ack-count": {}, "listener.type": {}, "listener.client-id": {},
}

var (
	springRoot = regexp.MustCompile(`(?i)^spring[._]kafka[._]`)
	// passedOn matches the keys whose ends Spring hands to the client as they are.
	passedOn = regexp.MustCompile(`^(?:(producer|consumer)\.)?properties\.?\[?(.+?)\]?$`)
	marks    = strings.NewReplacer("-", "", "_", "", ".", "")
)

// fromSpring translates a key of Spring's. It returns the name "" for one that is not for this role
// or changes nothing. Of two keys for one property, the higher rank wins.
func fromSpring(p properties.Property, role string) (name string, rank int, err error) {
	key := strings.ToLower(springRoot.ReplaceAllString(p.Name, ""))
	if !strings.Contains(key, ".") { // an environment variable
		key = strings.ReplaceAll(key, "_", ".")
	}
	if match := passedOn.FindStringSubmatch(key); match != nil {
		switch match[1] {
		case "":
			return match[2], 1, nil
		case role:
			return match[2], 3, nil
		}
		return "", 0, nil
	}
	if key == role && p.Value != "" {
		return "", 0, p.Errorf("it has a value where keys should be; YAML needs a space after a colon")
	}
	if strings.HasPrefix(key, "streams.") {
		return "streams", 2, nil
	}
	keys := slices.Sorted(maps.Keys(springKeys))
	if at := slices.IndexFunc(keys, func(k string) bool { return marks.Replace(k) == marks.Replace(key) }); at >= 0 {
		if meaning := springKeys[keys[at]]; meaning[0] == role {
			return meaning[1], 2, nil
		}
		return "", 0, nil
	}
	if meant, misspelt := nearest.Typo(key, keys); misspelt {
		return "", 0, p.Errorf("Spring has no such key; did you mean %q?", "spring.kafka."+meant)
	}
	if meant, stray := nearest.Typo(strings.TrimPrefix(key, role+"."), decisive[role]); stray {
		return "", 0, p.Errorf("Spring has no such key, and would not pass it on; did you mean %q?", "spring.kafka."+role+".properties."+meant)
	}
	return key, 0, nil
}
