package framework

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

const maxProperties = 5000

// line is a property of a file.
type line struct {
	properties.Property
	// key is its name as the framework looks it up: without a profile, and in lower case with dots for a variable.
	key string
	// variable says that it sets an environment variable.
	variable bool
	// holder is what stands before the variable in its name, such as "data." in a ConfigMap.
	holder string
	// alias is the variable's name, if a container takes this entry of a ConfigMap under another.
	alias string
	// filledBy fills in its placeholders, if Compose does that before the framework sees it.
	filledBy *reader
	// read says that the framework does something with it, perhaps for another client.
	read bool
}

// variableName returns the name that the program sees. For a line that is no variable, that is the line's own.
func (l *line) variableName() string { return cmp.Or(l.alias, strings.TrimPrefix(l.Name, l.holder)) }

func variableKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", ".")) }

// load returns a file's lines. Variables come last, since they override the rest.
func (r *reader) load(path string) []*line {
	all, err := r.ReadFile(path)
	if len(all) > maxProperties {
		err = fmt.Errorf("%s has more than %d properties, the limit", path, maxProperties)
	}
	if err != nil {
		r.fail(err)
		return nil
	}
	var keys, variables []*line
	for _, p := range all {
		if name, value, sets := strings.Cut(p.Value, "="); sets && strings.EqualFold(p.Name, "export") {
			p.Name, p.Value = name, value
		}
		if holder, name := p.Variable(); name != "" {
			p.Value = unquoted(p.Value)
			variables = append(variables, &line{Property: p, key: variableKey(name), variable: true, holder: holder})
			continue
		}
		if p.Form == properties.Unquoted {
			p.Value = typed(p.Value)
		}
		keys = append(keys, &line{Property: p, key: p.Name})
	}
	return append(keys, variables...)
}

var shellWord = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|([^\s"']*))(?:\s+#.*)?$`)

// unquoted reads a variable's value as a shell would.
func unquoted(value string) string {
	if match := shellWord.FindStringSubmatch(value); match != nil {
		return match[1] + match[2] + match[3]
	}
	return value
}

var yamlInteger = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]+|[1-9][0-9_]*|0x[0-9a-fA-F_]+)$`)

// typed returns a scalar as SnakeYAML, which reads YAML 1.1 for every framework, would print it again.
func typed(value string) string {
	switch value {
	case "yes", "Yes", "YES", "on", "On", "ON", "True", "TRUE":
		return "true"
	case "no", "No", "NO", "off", "Off", "OFF", "False", "FALSE":
		return "false"
	case "~", "null", "Null", "NULL":
		return ""
	}
	if n, err := strconv.ParseInt(strings.ReplaceAll(value, "_", ""), 0, 64); err == nil &&
		yamlInteger.MatchString(value) {
		return strconv.FormatInt(n, 10)
	}
	return value
}

// hasKey reports whether some line's key starts with one of the prefixes.
func hasKey(lines []*line, prefixes ...string) bool {
	return slices.ContainsFunc(lines, func(l *line) bool { return l.startsWith(prefixes...) })
}

func (l *line) startsWith(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(l.key, prefix) })
}

// A layer holds lines by the names that they have below some prefix.
type layer map[string]*line

// below returns the lines whose keys start with exactly this prefix.
func below(lines []*line, prefix string) layer {
	found := layer{}
	for _, l := range lines {
		if name, has := strings.CutPrefix(l.key, prefix); has {
			found[name] = l
		}
	}
	return found
}

func (y layer) below(prefix string) layer {
	found := layer{}
	for name, l := range y {
		if rest, has := strings.CutPrefix(name, prefix); has {
			found[rest] = l
		}
	}
	return found
}

// get returns nil if there is no such line. A variable has dots for a name's dashes.
func (y layer) get(name string) *line {
	l := y[name]
	if v := y[strings.ToLower(strings.ReplaceAll(name, "-", "."))]; v != nil && v.variable {
		l = v
	}
	if l != nil {
		l.read = true
	}
	return l
}

// markRead says that lines are for some client that is not asked for.
func (y layer) markRead() {
	for _, l := range y {
		l.read = true
	}
}

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	word      = regexp.MustCompile(`[\pL\pN]+`)
)

// words splits a key at every separator and hump, into lower case.
func words(key string) []string {
	return word.FindAllString(strings.ToLower(camelHump.ReplaceAllString(key, "$1.$2")), -1)
}

// uniform returns a word as relaxed binding sees it.
func uniform(text string) string {
	return strings.ToLower(strings.Join(word.FindAllString(text, -1), ""))
}
