package clusters

import (
	"embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

//go:embed properties/*.txt
var properties embed.FS

// Properties lists the names that some supported Kafka version knows in a scope: "broker", "topic"
// or "feature".
func Properties(scope string) []string {
	names, _ := properties.ReadFile("properties/" + scope + ".txt")
	return strings.Fields(string(names))
}

// wiring matches the broker settings that address nodes and disks, or that secure listeners.
var wiring = regexp.MustCompile(`^(ssl\.|sasl\.|password\.|delegation\.|` +
	`zookeeper\.(ssl|connect$|set\.acl|metadata)|` +
	`(broker|node)\.id|process\.roles|(metadata\.)?log\.dirs?$|controller\.quorum\.(voters|bootstrap)|` +
	`security\.)|listener`)

// Validate reports the first thing that makes the spec impossible. The error is a [*keyerr.Error].
func (s Spec) Validate() error {
	if s.Controllers != 1 && s.Controllers != 3 {
		return keyerr.Errorf("controllers", "%d cannot lose a node and keep a majority; use 1 or 3",
			s.Controllers)
	}
	if s.Kafka != "" {
		version, err := Version(s.Kafka)
		if err != nil {
			return keyerr.Errorf("kafka", "%w", err)
		}
		if why := s.unsupportedBy(version); why != "" {
			return keyerr.Errorf("kafka", "%s", why)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Features)) {
		if level, err := strconv.Atoi(s.Features[name]); err != nil || level < 0 {
			return keyerr.Errorf("features."+name, "a feature level is a whole number, not %q", s.Features[name])
		}
	}
	if err := s.validateRacks(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Config)) {
		if why := checkBrokerSetting(name, s.Config[name]); why != "" {
			return keyerr.Errorf("config."+name, "%s", why)
		}
	}
	return nil
}

// checkBrokerSetting says why a broker cannot be given a setting, or returns "".
func checkBrokerSetting(name, value string) string {
	if wiring.MatchString(name) {
		return "Ordeal cannot honour this setting, because it wires up the nodes and their listeners itself"
	}
	return checkValue(strings.TrimPrefix(name, "log."), value)
}

// unsupportedBy says why a version of Kafka cannot be laid out as the spec asks.
func (s Spec) unsupportedBy(version string) string {
	switch {
	case !s.zooKeeper(version):
	case version != "" && !isKafka3(version):
		return "Kafka " + version + " cannot use ZooKeeper; use Kafka 3.9"
	case s.Controllers != 1:
		return "Ordeal runs one ZooKeeper server; use `controllers: 1`, or `metadata: kraft`"
	case len(s.Features) > 0:
		return "feature levels need KRaft; use `metadata: kraft`"
	}
	return ""
}

// zooKeeper says whether the cluster runs without KRaft. One that asks for what only KRaft has gets KRaft.
func (s Spec) zooKeeper(version string) bool {
	if s.Metadata != "" {
		return s.Metadata == "zookeeper"
	}
	return isKafka3(version) && s.Controllers == 1 && len(s.Features) == 0
}

// Validate reports the first thing that makes the topic impossible on a cluster. The error is a
// [*keyerr.Error].
func (t Topic) Validate(s Spec) error {
	if t.Replicas > s.Brokers {
		return keyerr.Errorf("replicas", "%d replicas need as many brokers, and the cluster has %d",
			t.Replicas, s.Brokers)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Config)) {
		if why := checkValue(name, t.Config[name]); why != "" {
			return keyerr.Errorf("config."+name, "%s", why)
		}
	}
	t = t.On(s)
	if n, err := strconv.Atoi(t.Config[minISR]); err != nil || n < 1 || n > t.Replicas {
		return keyerr.Errorf("config."+minISR, "must be a number from 1 to the %d replicas, not %q",
			t.Replicas, t.Config[minISR])
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// checkValue says what is wrong with the value of a broker's or a topic's setting, or returns "".
func checkValue(name, value string) string {
	if found := placeholder.FindString(value); found != "" {
		return "nothing fills " + found + " here, so Kafka would get it as it stands; write the value itself"
	}
	return checkRemoval(name, value)
}
