package effects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// kinds lists every source of effects.
func kinds() []kind {
	return []kind{
		topicKind(),
	}
}

// Validate returns the first mistake in the application's `effects`, as a *keyerr.Error.
func Validate(a spec.Application) error {
	_, _, err := choose(a)
	return err
}

// Topic names the topic that holds a valid application's effects, or returns "" if they land elsewhere.
func Topic(a spec.Application, input string) string {
	k, value, err := choose(a)
	if err != nil || k.topic == nil {
		return ""
	}
	return k.topic(input, value)
}

// choose returns the kind of source that `effects` names, and its key's value.
func choose(a spec.Application) (k kind, value string, err error) {
	const section = "application.effects"
	if a.Effects == nil {
		return topicKind(), outputPlaceholder, nil
	}
	if len(a.Effects) != 1 {
		return k, "", keyerr.Errorf(section, "it has %d entries, and Ordeal reads exactly one source: "+
			`write one, such as {topic: "{{output}}"}, or leave effects out`, len(a.Effects))
	}
	k, value, err = chooseFrom(a.Effects[0])
	return k, value, keyerr.Under(section+".0", err)
}

func chooseFrom(entry map[string]string) (chosen kind, value string, err error) {
	all := kinds()
	var keys []string
	for _, k := range all {
		keys = append(keys, k.key)
	}
	supported := strings.Join(keys, ", ")
	for _, given := range slices.Sorted(maps.Keys(entry)) {
		key, known := spelling.Find(given, keys)
		if !known {
			return chosen, "", fmt.Errorf("the key %s is not supported: an entry has only its source (%s), "+
				"and id-path or id-header finds an effect's id", spelling.Quote(given), supported)
		}
		chosen = all[slices.Index(keys, key)]
		value = entry[given]
	}
	if len(entry) != 1 {
		return chosen, "", fmt.Errorf("it names %d sources: give exactly one (%s)", len(entry), supported)
	}
	return chosen, value, keyerr.Under(chosen.key, chosen.validate(value))
}
