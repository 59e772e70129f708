package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

// YAML writes a struct whose shape is t. A required section keeps the keys that have their default.
func YAML(value any, t *shape.Type) ([]byte, error) {
	return encode(node(reflect.ValueOf(value), t, false))
}

// Tree writes a file that was read, with its aliases expanded.
func Tree(root *tree.Node) ([]byte, error) { return encode(fromTree(root)) }

func fromTree(t *tree.Node) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	switch t.Kind {
	case tree.Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case tree.Scalar:
		return word(t.Text)
	case tree.List:
		n.Kind = yaml.SequenceNode
	case tree.Mapping:
	}
	for _, item := range t.Items {
		if n.Content = append(n.Content, fromTree(item)); item.Kind == tree.Scalar {
			n.Style = yaml.FlowStyle
		}
	}
	for _, p := range t.Pairs {
		n.Content = append(n.Content, word(p.Key), fromTree(p.Value))
	}
	return n
}

func encode(root *yaml.Node) ([]byte, error) {
	root.Style = 0
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(root)
	return []byte(text.String()), err
}

func word(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if text == "" || text == "~" || strings.EqualFold(text, "null") || strings.ContainsAny(text, "\n\t") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func node(v reflect.Value, t *shape.Type, whole bool) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	switch v = reflect.Indirect(v); t.Kind {
	case shape.Struct:
		for _, f := range t.Fields {
			field := v.FieldByIndex(f.Index)
			if field.IsZero() {
				continue
			}
			if value := node(field, f.Type, f.Required); f.Pointer || whole || !usual(value, f) {
				n.Content = append(n.Content, word(f.Key), value)
			}
		}
	case shape.Map:
		table := v.Interface().(map[string]string)
		for _, key := range slices.Sorted(maps.Keys(table)) {
			n.Content = append(n.Content, word(key), word(table[key]))
		}
	case shape.List:
		if n.Kind = yaml.SequenceNode; t.Item.Kind == shape.Struct {
			n.Style = 0
		}
		for i := range v.Len() {
			n.Content = append(n.Content, node(v.Index(i), t.Item, false))
		}
	default:
		return word(fmt.Sprint(v.Interface()))
	}
	return n
}

// usual says whether a key can be left out.
func usual(n *yaml.Node, f shape.Field) bool {
	if n.Kind == yaml.ScalarNode {
		return n.Value == f.Default
	}
	if f.Default == "[{}]" {
		return len(n.Content) == 1 && len(n.Content[0].Content) == 0
	}
	return len(n.Content) == 0
}
