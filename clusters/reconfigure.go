package clusters

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// fixedSettings are those, besides the wiring, that a restart cannot change, each with the reason.
var fixedSettings = []struct {
	names *regexp.Regexp
	why   string
}{
	{regexp.MustCompile(`^broker\.rack$`), "a restart moves no replica; list the racks under cluster.racks"},
	{regexp.MustCompile(`^(offsets\.topic|transaction\.state\.log|share\.coordinator\.state\.topic)\.`),
		"Kafka reads it when it creates that internal topic, which is before the restart; set it under cluster.config"},
	{regexp.MustCompile(`^(num\.partitions|default\.replication\.factor|min\.insync\.replicas)$`),
		"the topic has its own value, which a restart leaves as it is; set that under topic"},
	{regexp.MustCompile(`^log\.(retention\.(ms|minutes|hours|bytes)$|cleanup\.policy$|flush\.(interval|scheduler)|` +
		`cleaner\.delete\.retention)`),
		"a run must know from its start which records Kafka may remove or has flushed; set it under cluster.config"},
}

// ValidateChange reports the first of some broker settings that a restart cannot change. The error is a
// [*keyerr.Error] whose key is the setting.
func ValidateChange(config map[string]string, t Topic) error {
	for _, name := range slices.Sorted(maps.Keys(config)) {
		why := checkBrokerSetting(name, config[name])
		if _, shadowed := t.Config[strings.TrimPrefix(name, "log.")]; shadowed {
			why = "topic.config sets this too, and outranks the brokers; leave one of them out"
		}
		for _, fixed := range fixedSettings {
			if fixed.names.MatchString(name) {
				why = fixed.why
			}
		}
		if why != "" {
			return keyerr.Errorf(name, "a rolling restart cannot change it: %s", why)
		}
	}
	return nil
}

// RunsWith asks a broker whether it has started with these settings.
func (c *Cluster) RunsWith(ctx context.Context, broker int32, config map[string]string) (Proof, error) {
	var reported map[string]string
	err := c.await(ctx, topicTimeout, func(ctx context.Context) (err error) {
		reported, err = c.admin.StaticConfig(ctx, broker)
		return err
	})
	if err != nil {
		return Proof{}, errors.Join(fmt.Errorf("%s did not tell its settings", c.Name(broker)), err)
	}
	var told []string
	for _, name := range slices.Sorted(maps.Keys(config)) {
		value, known := reported[name]
		if !known {
			return Proof{Measured: "it does not run with " + name + ", which this Kafka may not know"}, nil
		}
		if !sameValue(value, config[name]) {
			return Proof{Measured: fmt.Sprintf("it runs with %s=%s, not %s", name, value, config[name])}, nil
		}
		told = append(told, name+"="+value)
	}
	return Proof{Landed: true, Measured: "it came back with " + strings.Join(told, ", ")}, nil
}

// sameValue allows for the way in which Kafka prints a value that it has parsed.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y ||
		strings.EqualFold(strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", ""))
}
