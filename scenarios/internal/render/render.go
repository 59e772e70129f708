package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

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
		return scalar(t.Text)
	case tree.List:
		n.Kind = yaml.SequenceNode
	case tree.Mapping:
	}
	for _, item := range t.Items {
		n.Content = append(n.Content, fromTree(item))
		if item.Kind == tree.Scalar {
			n.Style = yaml.FlowStyle
		}
	}
	for _, p := range t.Pairs {
		n.Content = append(n.Content, scalar(p.Key), fromTree(p.Value))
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

func scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if text == "" || text == "~" || strings.EqualFold(text, "null") || strings.ContainsAny(text, "\n\t") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// node writes a value. With keepDefaults, a struct keeps the keys that have their default.
func node(v reflect.Value, t *shape.Type, keepDefaults bool) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	v = reflect.Indirect(v)
	switch t.Kind {
	case shape.Struct:
		n.Content = pairs(v, t, keepDefaults)
	case shape.Map:
		table := v.Interface().(map[string]string)
		for _, key := range slices.Sorted(maps.Keys(table)) {
			n.Content = append(n.Content, scalar(key), scalar(table[key]))
		}
	case shape.List:
		n.Kind = yaml.SequenceNode
		if t.Item.Kind == shape.Struct {
			n.Style = 0
		}
		for i := range v.Len() {
			n.Content = append(n.Content, node(v.Index(i), t.Item, false))
		}
	default:
		return scalar(fmt.Sprint(v.Interface()))
	}
	return n
}

// pairs returns the keys and values of a struct in turn, followed by those of its variant.
func pairs(v reflect.Value, t *shape.Type, keepDefaults bool) []*yaml.Node {
	var content []*yaml.Node
	for _, f := range t.Fields {
		field := v.FieldByIndex(f.Index)
		if f.Entry {
			field = reflect.ValueOf(field.Interface().(map[string]string)[f.Key])
		}
		if field.IsZero() {
			continue
		}
		value := node(field, f.Type, f.Required)
		if f.Pointer || keepDefaults || !isDefault(value, f) {
			content = append(content, scalar(f.Key), value)
		}
	}
	if t.Union == nil {
		return content
	}
	name := v.FieldByIndex(t.Field(t.Union.Selector).Index).String()
	own := v.FieldByIndex(t.Union.Index)
	if variant := t.Union.Variant(name); variant != nil && !own.IsNil() {
		// The loader fills in no defaults here, so a key that is set was written on purpose.
		content = append(content, pairs(own.Elem(), variant.Type, true)...)
	}
	return content
}

// isDefault says whether a key can be left out.
func isDefault(n *yaml.Node, f shape.Field) bool {
	if n.Kind == yaml.ScalarNode {
		return n.Value == f.Default
	}
	if f.Default == "[{}]" {
		return len(n.Content) == 1 && len(n.Content[0].Content) == 0
	}
	return len(n.Content) == 0
}
