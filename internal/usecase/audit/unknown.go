package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// misspelling returns the one of names that an unknown name was meant to be, or "". Besides typos and letter case, it
// knows a decisive name that lacks its last word, and a typo that follows the role, as in producer.ack.
func misspelling(name, role string, names []string) string {
	name = strings.ToLower(name)
	for _, full := range decisive[role] {
		if strings.Count(name, ".") > 1 && strings.HasPrefix(full, name+".") {
			return full
		}
	}
	if rest, prefixed := strings.CutPrefix(name, role+"."); prefixed && !slices.Contains(names, rest) {
		name = rest
	}
	if isKafkas(name) && !slices.Contains(names, name) { // It is the other role's, in another case.
		return ""
	}
	meant, _ := spelling.Typo(name, names)
	return meant
}

var (
	environmentVariable = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)
	dottedName          = regexp.MustCompile(`^%?[A-Za-z][\w-]{0,40}([.\[]+[A-Za-z0-9][\w-]{0,40}\]?){1,12}$`)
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
		dottedName.MatchString(p.Name) && (hasValue || strings.HasPrefix(p.Name, "spring.")) ||
		isKafkas(strings.ToLower(p.Name)) {
		return p.Name
	}
	return fmt.Sprintf("(line %d)", p.Line)
}
