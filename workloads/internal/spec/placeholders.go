package spec

import (
	"fmt"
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
	return keyerr.Under(key, CheckPlaceholders(text, known))
}

// CheckPlaceholders refuses one that is not among those that are filled in.
func CheckPlaceholders(text string, known []string) error {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if name := match[1]; !slices.Contains(known, name) {
			return fmt.Errorf("%s is not filled in here; %s", match[0], spelling.Hint(name, known))
		}
	}
	return nil
}

// Fill replaces each {{name}} once, so that a value is never taken for a placeholder.
func Fill(text string, values map[string]string) string {
	valueOf := func(found string) string { return values[strings.Trim(found, "{}")] }
	return placeholder.ReplaceAllStringFunc(text, valueOf)
}

// canFill says whether each of a text's placeholders has a value.
func canFill(text string, values map[string]string) bool {
	return !slices.ContainsFunc(placeholder.FindAllStringSubmatch(text, -1), func(match []string) bool {
		_, known := values[match[1]]
		return !known
	})
}

// RunPlaceholders returns the values of those that are known before any instance starts.
func (a Application) RunPlaceholders(seeds []string) map[string]string {
	return map[string]string{
		"bootstrap": strings.Join(seeds, ","),
		"input":     a.Input,
		"output":    a.Output,
		"group":     a.Group,
	}
}

// Program fills in one of the application's commands and its variables, but for those that lack a placeholder's value.
func (a Application) Program(command []string, values map[string]string) (argv, variables []string) {
	for name, value := range values {
		variables = append(variables, Variable(name)+"="+value)
	}
	for name, value := range a.Env {
		if canFill(value, values) {
			variables = append(variables, name+"="+Fill(value, values))
		}
	}
	for _, word := range command {
		argv = append(argv, Fill(word, values))
	}
	return argv, variables
}
