package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

var placeholder = regexp.MustCompile(`\{\{([a-zA-Z_-]+)\}\}`)

// runPlaceholders are the names that have a value before any instance starts.
func runPlaceholders() []string { return []string{"bootstrap", "input", "output", "group"} }

// InstancePlaceholders are the names that are filled in for an instance.
func InstancePlaceholders() []string {
	return append(runPlaceholders(), "instance", "port", "receiver")
}

// Variable names the environment variable that has a placeholder's value.
func Variable(name string) string { return "ORDEAL_" + strings.ToUpper(name) }

func checkPlaceholders(key, text string, known []string) error {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if name := match[1]; !slices.Contains(known, name) {
			return keyerr.Errorf(key, "%s is not filled in here; %s", match[0], spelling.Hint(name, known))
		}
	}
	return nil
}

// Fill replaces each {{name}} once, so that a value is never taken for a placeholder.
func Fill(text string, values map[string]string) string {
	valueOf := func(found string) string { return values[strings.Trim(found, "{}")] }
	return placeholder.ReplaceAllStringFunc(text, valueOf)
}

// CanFill says whether each of a text's placeholders has a value.
func CanFill(text string, values map[string]string) bool {
	return !slices.ContainsFunc(placeholder.FindAllStringSubmatch(text, -1), func(match []string) bool {
		_, known := values[match[1]]
		return !known
	})
}
