package properties

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	capitals = `[A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+`
	// environment matches the keys under which Compose, Kubernetes and Helm charts keep variables.
	environment = `(?:.*\.)?(?:env|environment|\w*Env|\w*[eE]nvVars)`
)

var (
	// A container's variable may have any name. Elsewhere only its capitals show it to be one.
	variable = regexp.MustCompile(`^(services\..+?\.environment\.|.*[cC]ontainers\[\d+\]\.env\.)(.+)$|` +
		`^((?:data|` + environment + `)\.)?(` + capitals + `(?:\.valueFrom\..+)?)$`)
	environmentKey = regexp.MustCompile(`^` + environment + `$`)
)

// Variable splits the name of a property that sets an environment variable into what holds it, such as "data." in a
// ConfigMap, and the variable's own name. That is empty for any other property.
func (p Property) Variable() (holder, name string) {
	if match := variable.FindStringSubmatch(p.Name); match != nil {
		return match[1] + match[3], match[2] + match[4]
	}
	return "", ""
}

// ListedVariable returns the name of the variable that an item of a YAML list sets, as `- NAME=value` or with the
// keys name and value. It is empty for any other item, and for one of a list that is not an environment.
func ListedVariable(list string, item *yaml.Node) string {
	if !environmentKey.MatchString(list) {
		return ""
	}
	if item.Kind == yaml.ScalarNode {
		name, _, _ := strings.Cut(item.Value, "=")
		return name
	}
	for pair := range slices.Chunk(item.Content, 2) {
		if item.Kind == yaml.MappingNode && pair[0].Value == "name" {
			return pair[1].Value
		}
	}
	return ""
}

// listedVariable adds an item as if the list were a mapping.
func (f *flattener) listedVariable(list, name string, item *yaml.Node) error {
	if item.Kind == yaml.ScalarNode {
		_, value, has := strings.Cut(item.Value, "=")
		if !has { // Compose passes on its own.
			value = "${" + name + "}"
		}
		f.nodes++
		f.add(list+"."+name, value, item.Line, Text)
		return nil
	}
	for pair := range slices.Chunk(item.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Value == "name" {
			continue
		}
		child := strings.TrimSuffix(list+"."+name+"."+key.Value, ".value")
		if err := f.walk(child, key.Line, value); err != nil {
			return err
		}
	}
	return nil
}
