package patch

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// add makes a property the first key of the deepest mapping that is on its way.
func (s yamlSyntax) add(edit Edit) error {
	top, err := s.top(edit.Document)
	if err != nil {
		return err
	}
	var parent *entry
	mapping, keys := top, keysOf(edit, edit.Name)
	shortest := len(edit.Name) + 1
	descend(top, fold(edit.Name), nil, false, func(e *entry, rest string) {
		value := resolved(e.value)
		holdsKeys := value.Kind == yaml.MappingNode || isEmpty(value) && value == e.value && !isFlow(e.in)
		if end, atWord := ending(edit.Name, rest); atWord && holdsKeys && len(end) < shortest {
			parent, mapping, keys, shortest = e, value, keysOf(edit, end), len(end)
		}
	})
	switch {
	case mapping.Kind == yaml.MappingNode && isFlow(mapping):
		s.addToFlow(mapping, keys, edit)
	case mapping.Kind == yaml.MappingNode:
		first := mapping.Content[0]
		after := first.Line - 1
		if parent != nil && parent.key == mapping { // An item's first key shares its line with the dash.
			_, last := s.block(&entry{key: first})
			after = slices.Index(s.text.lines(), last) + 1
		} else if parent != nil && parent.value == mapping { // A comment stays with the key below it.
			after = min(after, parent.key.Line)
		}
		s.text.insertLines(after, blockText(keys, edit, first.Column-1, indentation(top))...)
	case parent != nil:
		step := indentation(top)
		s.text.insertLines(parent.key.Line, blockText(keys, edit, parent.key.Column-1+step, step)...)
	case edit.Document == 0:
		s.text.insertLines(len(s.text.lines()), blockText(keys, edit, 0, indentation(top))...)
	default:
		return errNotMapping
	}
	return nil
}

func isEmpty(n *yaml.Node) bool { return n.Tag == "!!null" && n.Value == "" }

// ending returns the end of a name that begins with a word and folds to rest.
func ending(name, rest string) (string, bool) {
	for i, r := range name {
		if (r == '.' || r == '[') && rest != "" && fold(name[i:]) == rest {
			return strings.TrimPrefix(name[i:], "."), true
		}
	}
	return "", false
}

// keyOfName matches one key of a name. What is in brackets or quotes is one key.
var keyOfName = regexp.MustCompile(`\[[^\]]*\]|"[^"]*"|[^.\[]+`)

// keysOf returns the nested keys for the end of an edit's name.
func keysOf(edit Edit, end string) []string {
	if strings.HasSuffix(edit.Leaf, end) {
		return []string{end}
	}
	if outer, found := strings.CutSuffix(end, "."+edit.Leaf); found {
		return append(keyOfName.FindAllString(outer, -1), edit.Leaf)
	}
	return keyOfName.FindAllString(end, -1)
}

// indentation returns how far a document indents a key below its parent.
func indentation(top *yaml.Node) int {
	for _, n := range top.Content {
		if n.Kind == yaml.MappingNode && !isFlow(n) {
			return max(n.Content[0].Column-top.Content[0].Column, 1)
		}
	}
	return 2
}

func blockText(keys []string, edit Edit, indent, step int) (lines []string) {
	for depth, key := range keys {
		lines = append(lines, strings.Repeat(" ", indent+depth*step)+scalarText(key, false)+":")
	}
	lines[len(lines)-1] += " " + scalarText(edit.Value, edit.isVariable())
	return lines
}

func (s yamlSyntax) addToFlow(mapping *yaml.Node, keys []string, edit Edit) {
	asJSON := len(mapping.Content) == 0 || isQuoted(mapping.Content[0])
	text := scalarText(edit.Value, asJSON || edit.isVariable())
	for depth := len(keys) - 1; depth >= 0; depth-- {
		text = scalarText(keys[depth], asJSON) + ": " + text
		if depth > 0 {
			text = "{" + text + "}"
		}
	}
	if len(mapping.Content) > 0 {
		text += ","
		first := mapping.Content[0]
		indent := strings.Repeat(" ", first.Column-1)
		if first.Line > mapping.Line && strings.HasPrefix(s.text.slice(s.text.lines()[first.Line-1].span), indent) {
			s.text.insertLines(first.Line-1, indent+text)
			return
		}
		text += " "
	}
	inside := min(s.from(mapping).start+len("{"), len(s.text.runes))
	s.text.replace(span{inside, inside}, text)
}
