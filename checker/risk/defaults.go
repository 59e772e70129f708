package risk

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
)

var (
	// kafkaDefaults are the ones that Kafka documents. They stand for a property that a header leaves out.
	kafkaDefaults = drivers.Defaults{
		Acks: "all", Idempotent: true, Retries: math.MaxInt32, InFlight: 5, Partitioner: "murmur2",
		Isolation: "read_uncommitted", Reset: "latest", Assignor: "range",
	}
	// risklessDefaults stand for unknown ones, so that no risk rests on a guess. UnknownDefaults then
	// keeps the run from passing.
	risklessDefaults = drivers.Defaults{
		Acks: "all", Idempotent: true, Retries: 0, InFlight: 1, Partitioner: "murmur2",
		Isolation: "read_committed", Reset: "earliest", Assignor: "range",
	}
)

// setting returns one of a role's settings in lower case.
func setting(role map[string]string, name string) string {
	return strings.ToLower(strings.TrimSpace(role[name]))
}

func clientOf(role map[string]string) drivers.Client { return drivers.Client(setting(role, "client")) }

// defaultsOf returns the values of the properties that a role's settings leave out.
func defaultsOf(role map[string]string) drivers.Defaults {
	return *cmp.Or(knownDefaults(role), &risklessDefaults)
}

// knownDefaults returns nil for a role that keeps the defaults of a library that no manifest describes.
func knownDefaults(role map[string]string) *drivers.Defaults {
	if setting(role, "defaults") != "library" || clientOf(role) == "" {
		return &kafkaDefaults
	}
	manifest, _ := clientOf(role).Listed()
	return manifest.Defaults
}

// autoCommitOf says which records a group's auto-commit covers, or returns "" if that is unknown. The
// manifest of a user's own driver is not at hand when a history is checked, so the run recorded it.
func autoCommitOf(group map[string]string) drivers.AutoCommit {
	if manifest, listed := clientOf(group).Listed(); listed {
		return manifest.Consumer.AutoCommit
	}
	return drivers.AutoCommit(setting(group, drivers.AutoCommitSetting))
}

// UnknownDefaults returns a reason to be inconclusive for each client that ran with a default that
// neither the header nor a manifest gives. Find reports no risk for such a default, and there may be one.
func UnknownDefaults(h history.Header) (reasons []string) {
	for _, name := range slices.Sorted(maps.Keys(h.Settings)) {
		role := h.Settings[name]
		var unknown []string
		switch h.RoleOf(name) {
		case history.RoleProducer:
			unknown = unknownProperties(role, kafkaDefaults.OfProducer())
		case history.RoleConsumer:
			unknown = unknownProperties(role, kafkaDefaults.OfConsumer())
			// A header from elsewhere may name any client, and says what it commits in its own settings.
			_, listed := clientOf(role).Listed()
			driven := listed || clientOf(role).IsExec()
			if driven && setting(role, "commit") == "auto" && autoCommitOf(role) == "" {
				unknown = append(unknown, drivers.AutoCommitSetting)
			}
		}
		if len(unknown) > 0 {
			reasons = append(reasons, fmt.Sprintf(
				"the %s ran with the library's own %s, which Ordeal does not know for %s, so a risk cannot be "+
					"ruled out; state that in the driver's manifest",
				name, strings.Join(unknown, ", "), role["client"]))
		}
	}
	return reasons
}

// unknownProperties lists those of some properties that a role left to a library with unknown defaults.
func unknownProperties(role, properties map[string]string) []string {
	if knownDefaults(role) != nil {
		return nil
	}
	given := func(name string) bool { return setting(role, name) != "" }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(properties)), given)
}
