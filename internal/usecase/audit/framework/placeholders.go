package framework

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// syntax says what may follow a placeholder's name.
type syntax int

const (
	// shellSyntax has ${NAME:-default} and ${NAME:default}, and ${env:NAME} of Kafka's config providers.
	shellSyntax syntax = iota
	// colonSyntax has only ${NAME:default}, so that ${ACKS:-1} defaults to -1.
	colonSyntax
	// micronautSyntax also has ${NAME:OTHER:default}, and backticks around a default.
	micronautSyntax
)

// maxExpansions ends placeholders that refer to each other.
const maxExpansions = 100

var (
	// credential matches the names of the properties that say where and as whom a client connects.
	credential = regexp.MustCompile(`(?i)^(ssl|sasl|security|bootstrap|config\.providers)\b|password|secret|token`)
	// configProvider matches what Kafka's own providers, other than env, would fetch.
	configProvider = regexp.MustCompile(`^(file|dir|directory|secrets?|vault|securepass):`)
	printableName  = regexp.MustCompile(`^[\w.-]{1,80}$`)
)

func unresolved(value string) bool { return strings.Contains(value, "${") }

// value returns a line's value with its placeholders filled in. One without a value stays as it is.
func (r *reader) value(l *line) string {
	if l == nil {
		return ""
	}
	value, _ := cmp.Or(l.filledBy, r).expand(l.Value)
	return value
}

// decidingValue is value for a line on which a verdict may hang. It says where the value came from.
func (r *reader) decidingValue(l *line) string {
	value, origins := cmp.Or(l.filledBy, r).expand(l.Value)
	if !unresolved(value) {
		for _, origin := range origins {
			r.rule("%s has %s", l.Name, origin)
		}
	}
	return value
}

func (r *reader) expand(value string) (_ string, origins []string) {
	for range maxExpansions {
		start := strings.Index(value, "${")
		end := closingBrace(value, start)
		if end < 0 || len(value) > 1<<16 {
			break
		}
		inside := value[start+2 : end]
		filled, origin, found := r.fill(inside)
		if !found {
			if r.syntax == shellSyntax { // An error then names the variable, and not the provider.
				value = value[:start+2] + strings.TrimPrefix(inside, "env:") + value[end:]
			}
			break
		}
		if origin != "" {
			origins = append(origins, origin)
		}
		value = value[:start] + filled + value[end+1:]
	}
	return strings.TrimSpace(value), origins
}

// closingBrace returns the index of the brace that ends the placeholder at start, or -1.
func closingBrace(value string, start int) int {
	depth := 0
	for i := start; start >= 0 && i < len(value); i++ {
		switch value[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// fill returns what stands for the inside of one placeholder. Its origin is empty if that is the file itself.
func (r *reader) fill(inside string) (value, origin string, found bool) {
	if r.syntax == shellSyntax {
		if configProvider.MatchString(inside) {
			return "", "", false
		}
		inside = strings.TrimPrefix(inside, "env:")
	}
	name, fallback, hasDefault := strings.Cut(inside, ":")
	if !printableName.MatchString(name) {
		return "", "", false
	}
	variable := variableFor(name)
	for _, spelling := range []string{name, variable, variableFor(strings.ReplaceAll(name, "-", ""))} {
		if value, set := r.LookupEnv(spelling); set {
			return value, "the value of $" + spelling + " in this environment", true
		}
	}
	for _, l := range slices.Backward(r.lines) {
		if l.Form == properties.List { // Its items have keys of their own.
			continue
		}
		if l.key == name || l.variable && l.variableName() == variable ||
			r.syntax == colonSyntax && name == strings.ToLower(name) && sameElements(l.key, name) {
			if l.File != r.Path {
				origin = "the value of ${" + name + "} in " + l.File + "; check that it is deployed"
			}
			return l.Value, origin, true
		}
	}
	switch {
	case r.syntax == shellSyntax:
		fallback = strings.TrimPrefix(fallback, "-")
	case r.syntax == micronautSyntax && strings.HasPrefix(fallback, "`"):
		fallback = strings.Trim(fallback, "`")
	case r.syntax == micronautSyntax && strings.Contains(fallback, ":"):
		return "${" + fallback + "}", "", true
	}
	return fallback, "the default of ${" + name + "}, which is not set here; set it as it is deployed", hasDefault
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

// variableFor returns the environment variable that sets a key.
func variableFor(key string) string { return notInVariable.ReplaceAllString(strings.ToUpper(key), "_") }

// sameElements reports whether two keys are one under relaxed binding.
func sameElements(a, b string) bool {
	return strings.Count(a, ".") == strings.Count(b, ".") &&
		slices.EqualFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) bool {
			return uniform(x) == uniform(y)
		})
}
