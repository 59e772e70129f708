package properties

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes and maxName stop aliases that refer to each other from multiplying a small file.
const (
	maxNodes = 100_000
	maxName  = 1000
)

// filtered matches a value that Maven fills in, and that is not YAML until then.
var filtered = regexp.MustCompile(`(?m)(: +)@([\w.-]+)@ *$`)

var errorLine = regexp.MustCompile(`line (\d+)`)

// flattener gives nested keys dotted names, as Spring does. A list of words becomes one value.
type flattener struct {
	all             []Property
	nodes, document int
}

func parseYAML(text string) ([]Property, error) {
	var f flattener
	text = filtered.ReplaceAllString(text, `$1"$${$2}"`)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; f.document++ {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return f.all, nil
		}
		if err != nil { // the library's own message may quote the text
			return nil, fmt.Errorf("%s: this is not valid YAML; check the indentation, quotes and aliases from here on", cmp.Or(strings.TrimPrefix(errorLine.FindString(err.Error()), "line "), "1"))
		}
		if top := root.Content[0]; top.Kind != yaml.MappingNode && top.Tag != "!!null" {
			return nil, fmt.Errorf("%d: expected YAML keys, such as `spring:`; a file of name=value lines needs the ending .properties", top.Line)
		} else if err := f.walk("", top.Line, top); err != nil {
			return nil, err
		}
	}
}

func (f *flattener) walk(name string, line int, n *yaml.Node) (err error) {
	if f.nodes++; f.nodes > maxNodes || len(name) > maxName {
		return fmt.Errorf("%d: with its aliases the file has more than %d values, or a name of more than %d bytes, the limits", line, maxNodes, maxName)
	}
	add := func(value string) {
		f.all = append(f.all, Property{Name: name, Value: value, Line: line, Document: f.document})
	}
	switch n.Kind {
	case yaml.AliasNode:
		return f.walk(name, line, n.Alias)
	case yaml.SequenceNode:
		if !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
			var words []string
			for _, item := range n.Content {
				words = append(words, item.Value)
			}
			f.nodes += len(words)
			add(strings.Join(words, ","))
			return nil
		}
		for i := 0; i < len(n.Content) && err == nil; i++ { // this suits a list of merged mappings too
			err = f.walk(name, line, n.Content[i])
		}
	case yaml.MappingNode:
		for _, merging := range []bool{true, false} { // a mapping's own keys outrank those that it merges
			for i := 0; i < len(n.Content) && err == nil; i += 2 {
				switch key := n.Content[i]; {
				case (key.Tag == "!!merge") != merging:
				case merging:
					err = f.walk(name, key.Line, n.Content[i+1])
				default:
					err = f.walk(strings.TrimPrefix(name+"."+key.Value, "."), key.Line, n.Content[i+1])
				}
			}
		}
	default:
		if name != "" {
			add(n.Value)
		}
	}
	return err
}
