package drivers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// Support says where a producer or a consumer cannot follow Kafka's properties.
type Support struct {
	// Missing lists the properties that the library has no equivalent of.
	Missing []string `yaml:"lacks"`
	// Limits apply in order.
	Limits []Limit `yaml:"limits"`
}

// The properties that stand for a whole feature, in [Support.Missing] and [Limit.When].
const (
	Idempotence      = "enable.idempotence"
	Transactions     = "transactional.id"
	StaticMembership = "group.instance.id"
)

// Lacks says whether the library has no equivalent of a property.
func (s Support) Lacks(property string) bool { return slices.Contains(s.Missing, property) }

// Limit is the range in which a library accepts a numeric property.
type Limit struct {
	Property string `yaml:"property"`
	// Min and Max are each a number, the name of another property, or empty.
	Min string `yaml:"min"`
	Max string `yaml:"max"`
	// When is Idempotence or Transactions if the limit holds only while that is on.
	When string `yaml:"when"`
}

// Fit returns properties with the nearest values that the library accepts, and without those that it
// lacks. Idempotence that it lacks is set to false, since Kafka's default is true.
func (s Support) Fit(properties map[string]string) map[string]string {
	fitted := maps.Clone(properties)
	if s.Lacks(Idempotence) && fitted[Idempotence] != "" {
		fitted[Idempotence] = "false"
	}
	number := func(literalOrProperty string) (int, bool) {
		n, err := strconv.Atoi(cmp.Or(fitted[literalOrProperty], literalOrProperty))
		return n, err == nil
	}
	for _, limit := range s.Limits {
		value, given := number(limit.Property)
		applies := limit.When == "" || cmp.Or(fitted[limit.When], "false") != "false"
		if !given || !applies {
			continue
		}
		if least, bounded := number(limit.Min); bounded {
			value = max(value, least)
		}
		if most, bounded := number(limit.Max); bounded {
			value = min(value, most)
		}
		fitted[limit.Property] = strconv.Itoa(value)
	}
	maps.DeleteFunc(fitted, func(name, _ string) bool { return name != Idempotence && s.Lacks(name) })
	return fitted
}
