package properties

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxNodes and maxName stop aliases that refer to each other from multiplying a small file.
const (
	maxNodes = 100_000
	maxName  = 1000
)

// mavenPlaceholder matches a value that Maven fills in, and that is not YAML until then.
var mavenPlaceholder = regexp.MustCompile(`(?m)(: +)@([\w.-]+)@ *$`)

// flattener gives nested keys dotted names, as Spring does. A list of scalars becomes one value, and the items of
// any other are numbered.
type flattener struct {
	all             []Property
	nodes, document int
	// repeated holds for the next property.
	repeated bool
}

func parseYAML(text string) ([]Property, error) {
	var f flattener
	text = mavenPlaceholder.ReplaceAllString(text, `$1"$${$2}"`)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for ; ; f.document++ {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return f.all, nil
		}
		if err != nil { // The library's own message may quote a value.
			return nil, fmt.Errorf("%d: this is not valid YAML; check the indentation, quotes and aliases from here on",
				errorLine(err))
		}
		top := root.Content[0]
		if top.Kind != yaml.MappingNode && top.Tag != "!!null" {
			return nil, fmt.Errorf("%d: expected YAML keys, such as `spring:`; "+
				"a file of name=value lines needs the ending .properties", top.Line)
		}
		if err := f.walk("", top.Line, top); err != nil {
			return nil, err
		}
	}
}

// errorLine returns the line where the broken construct begins, or else the one where the library noticed.
func errorLine(err error) int {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case !ok:
		return 1
	case cause.ContextMark.Line > 0:
		return cause.ContextMark.Line
	}
	return max(cause.Mark.Line, 1)
}

func (f *flattener) walk(name string, line int, n *yaml.Node) error {
	f.nodes++
	if f.nodes > maxNodes || len(name) > maxName {
		return fmt.Errorf("%d: with its aliases the file has more than %d values, "+
			"or a name of more than %d bytes, the limits", line, maxNodes, maxName)
	}
	switch {
	case n.Kind == yaml.AliasNode:
		return f.walk(name, line, n.Alias)
	case n.Kind == yaml.SequenceNode:
		return f.sequence(name, line, n.Content)
	case n.Kind == yaml.MappingNode:
		return f.mapping(name, n.Content)
	case name != "":
		form := Text
		if n.Style == 0 {
			form = Unquoted
		}
		f.add(name, n.Value, line, form)
	}
	return nil
}

func (f *flattener) add(name, value string, line int, form Form) {
	f.all = append(f.all, Property{
		Name: name, Value: value, Line: line, Document: f.document, Form: form, Repeated: f.repeated,
	})
	f.repeated = false
}

func (f *flattener) sequence(name string, line int, items []*yaml.Node) error {
	if slices.ContainsFunc(items, func(item *yaml.Node) bool {
		return item.Kind != yaml.ScalarNode || ListedVariable(name, item) != "" && strings.Contains(item.Value, "=")
	}) {
		for i, item := range items {
			if err := f.item(name, i, item); err != nil {
				return err
			}
		}
		return nil
	}
	var values []string
	for _, item := range items {
		values = append(values, item.Value)
	}
	f.nodes += len(values)
	f.add(name, strings.Join(values, ","), line, List)
	return nil
}

func (f *flattener) item(list string, index int, item *yaml.Node) error {
	if variable := ListedVariable(list, item); variable != "" {
		return f.listedVariable(list, variable, item)
	}
	return f.walk(fmt.Sprintf("%s[%d]", list, index), item.Line, item)
}

// mapping adds merged keys first, so that the mapping's own keys override them.
func (f *flattener) mapping(name string, keysAndValues []*yaml.Node) error {
	seen := map[string]bool{}
	for _, merging := range []bool{true, false} {
		for pair := range slices.Chunk(keysAndValues, 2) {
			key, value := pair[0], pair[1]
			if (key.Tag == "!!merge") != merging {
				continue
			}
			child, values := name, []*yaml.Node{value}
			if !merging {
				child = strings.TrimPrefix(name+"."+key.Value, ".")
				f.repeated = f.repeated || seen[key.Value]
				seen[key.Value] = true
			} else if value.Kind == yaml.SequenceNode { // Of several merged mappings, the first wins.
				values = slices.Clone(value.Content)
				slices.Reverse(values)
			}
			for _, value := range values {
				if err := f.walk(child, key.Line, value); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
