package audit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/nearest"
	"github.com/ordeal-harness/ordeal/internal/properties"
)

// springKeys gives what each key below spring.kafka means: a role and a property, or nothing.
var springKeys = map[string][2]string{
	"producer.acks": {producer, acks}, "producer.retries": {producer, retries}, "producer.batch-size": {producer, "batch.size"},
	"producer.compression-type": {producer, "compression.type"}, "producer.transaction-id-prefix": {producer, "transactional.id"},
	"consumer.enable-auto-commit": {consumer, autoCommit}, "consumer.auto-offset-reset": {consumer, offsetReset},
	"consumer.isolation-level": {consumer, isolation}, "consumer.max-poll-records": {consumer, "max.poll.records"},
	"listener.ack-mode": {consumer, "ack-mode"}, "listener.async-acks": {consumer, "async-acks"}, "retry.topic.enabled": {consumer, "retry-topics"},

	"producer.buffer-memory": {}, "producer.key-serializer": {}, "producer.value-serializer": {}, "producer.client-id": {}, "producer.bootstrap-servers": {},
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

// inProfile returns the properties of the documents that apply under a profile. Without one, it is an
// error that a profile changes Kafka's settings, since any of them may be the one that is deployed.
func inProfile(all []properties.Property, profile string) ([]properties.Property, error) {
	activation := map[int]string{}
	for _, p := range all {
		if name := strings.ToLower(marks.Replace(p.Name)); name == "springconfigactivateonprofile" || name == "springprofiles" {
			activation[p.Document] = p.Value
		}
	}
	var kept []properties.Property
	names, found := func(list string) []string { return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " ")) }, false
	for _, p := range all {
		switch on := activation[p.Document]; {
		case on == "":
		case !springRoot.MatchString(p.Name) || !matters(p):
			continue
		case strings.ContainsAny(on, "!&|"):
			return nil, p.Errorf("its document has a profile expression, which Ordeal does not work out; audit a file with the settings that are deployed")
		case profile == "":
			return nil, p.Errorf("it is set for the profile %s only; give --profile with the one that is deployed, or --profile default", nearest.Quote(on))
		case !slices.ContainsFunc(names(on), func(name string) bool { return slices.Contains(names(profile), name) }):
			continue
		}
		kept = append(kept, p)
	}
	for _, on := range activation {
		found = found || slices.ContainsFunc(names(on), func(name string) bool { return slices.Contains(names(profile), name) })
	}
	if len(activation) > 0 && !found && !strings.EqualFold(cmp.Or(profile, "default"), "default") {
		return nil, all[0].Errorf("no document of this file is for the profile %s; --profile default takes none", nearest.Quote(profile))
	}
	return kept, nil
}

// matters says whether a key of Spring's may change a verdict.
func matters(p properties.Property) bool {
	return slices.ContainsFunc([]string{producer, consumer}, func(role string) bool {
		name, _, err := fromSpring(p, role)
		return err != nil || slices.Contains(decisive[role], name) || opaque[name].why != "" || name == "ack-mode"
	})
}
