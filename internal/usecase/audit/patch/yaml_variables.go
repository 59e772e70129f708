package patch

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// variableList is a YAML list of environment variables, in Compose's form or in Kubernetes'.
type variableList struct {
	yamlSyntax
	// key is the list's own full name.
	key  string
	list *yaml.Node
}

// syntaxFor returns the list of an edit to a listed variable, and otherwise the syntax itself.
func (s yamlSyntax) syntaxFor(edit Edit) syntax {
	holder, _ := edit.Variable()
	top, err := s.top(edit.Document)
	if holder == "" || err != nil {
		return s
	}
	var found syntax = s
	descend(top, fold(holder), nil, true, func(e *entry, rest string) {
		if list := resolved(e.value); rest == "" && list.Kind == yaml.SequenceNode && len(list.Content) > 0 {
			found = variableList{s, strings.TrimSuffix(holder, "."), list}
		}
	})
	return found
}

// item returns the last one that sets an edit's variable, and the node that has its value.
func (v variableList) item(edit Edit) (item, value *yaml.Node) {
	_, name := edit.Variable()
	for _, candidate := range v.list.Content {
		if properties.ListedVariable(v.key, candidate) == name {
			item, value = candidate, candidate
		}
	}
	if item != nil {
		descend(item, "value", nil, false, func(e *entry, _ string) { value = e.value })
	}
	return item, value
}

func (v variableList) replace(edit Edit) error {
	item, value := v.item(edit)
	if item == nil || v.scalar(value).empty() {
		return errNoValue
	}
	text := strconv.Quote(edit.Value)
	if item == value {
		text = assignment(edit, isQuoted(item))
	}
	v.text.replace(v.scalar(value), text)
	return nil
}

func assignment(edit Edit, quoted bool) string {
	_, name := edit.Variable()
	if quoted {
		return strconv.Quote(name + "=" + edit.Value)
	}
	return name + "=" + edit.Value
}

func (v variableList) remove(edit Edit) error {
	item, value := v.item(edit)
	if item == nil || isFlow(v.list) {
		return errNoValue
	}
	lines, last := v.text.lines(), value.Line
	for _, n := range item.Content {
		last = max(last, n.Line)
	}
	v.text.replace(span{lines[item.Line-1].start, lines[last-1].next}, "")
	return nil
}

// add makes the variable the list's first item.
func (v variableList) add(edit Edit) error {
	first := v.list.Content[0]
	start := v.text.lines()[first.Line-1].start
	dash := v.text.slice(span{start, start + first.Column - 1})
	_, name := edit.Variable()
	switch {
	case strings.TrimSpace(dash) != "-":
		return errNotMapping
	case first.Kind == yaml.ScalarNode:
		v.text.insertLines(first.Line-1, dash+assignment(edit, isQuoted(first)))
	default:
		indent := strings.Repeat(" ", len(dash))
		v.text.insertLines(first.Line-1, dash+"name: "+name, indent+"value: "+strconv.Quote(edit.Value))
	}
	return nil
}

// isVariable reports whether an edit's value must be a string, as Kubernetes and Compose want a variable's.
func (e Edit) isVariable() bool {
	holder, _ := e.Variable()
	return holder != ""
}
