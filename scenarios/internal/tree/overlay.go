package tree

import (
	"slices"
	"strings"
)

// Overlay returns base with top laid over it, and changes neither.
//
// Mappings merge by key and lists by index. A mapping over a list is laid over every item. A null
// takes an item out of a list; in a mapping it stays as a null, so that its key can still be checked.
// Anything else replaces what was there.
func Overlay(base, top *Node) (*Node, error) {
	return new(overlay).lay(base, top)
}

// overlay counts the values made, which a mapping over a list multiplies.
type overlay struct{ values int }

func (o *overlay) lay(base, top *Node) (*Node, error) {
	if base == nil {
		base = &Node{}
	}
	o.values += 1 + len(base.Pairs) + len(base.Items)
	if o.values > maxValues {
		return nil, tooMany(top.Line)
	}
	switch {
	case top.Kind == List:
		return o.byIndex(base, top)
	case top.Kind != Mapping:
		return top, nil
	case base.Kind == List:
		if len(base.Items) == 0 {
			return nil, Errorf(top.Line, "these settings are for every item of an empty list; "+
				"write them as a list to add an item")
		}
		forEachItem := slices.Repeat([]*Node{top}, len(base.Items))
		return o.byIndex(base, &Node{Kind: List, Line: top.Line, Items: forEachItem})
	default:
		return o.byKey(base, top)
	}
}

func (o *overlay) byKey(base, top *Node) (*Node, error) {
	out := &Node{Kind: Mapping, Line: top.Line, Pairs: slices.Clone(base.Pairs)}
	index := map[string]int{}
	for i, p := range base.Pairs {
		index[strings.ToLower(p.Key)] = i
	}
	for _, p := range top.Pairs {
		i, ok := index[strings.ToLower(p.Key)]
		if !ok {
			i = len(out.Pairs)
			out.Pairs = append(out.Pairs, Pair{})
		}
		value, err := o.lay(out.Pairs[i].Value, p.Value)
		if err != nil {
			return nil, err
		}
		out.Pairs[i] = Pair{Key: p.Key, Line: p.Line, Value: value}
	}
	return out, nil
}

func (o *overlay) byIndex(base, top *Node) (*Node, error) {
	under := base.Items
	if base.Kind == Mapping || base.Kind == Scalar {
		under = []*Node{base}
	}
	out := &Node{Kind: List, Line: top.Line}
	for i, item := range top.Items {
		var below *Node
		if i < len(under) {
			below = under[i]
		}
		if item.Kind == Null {
			if below == nil {
				return nil, Errorf(item.Line, "null removes an item, but the list has no item in this place")
			}
			continue
		}
		merged, err := o.lay(below, item)
		if err != nil {
			return nil, err
		}
		out.Items = append(out.Items, merged)
	}
	out.Items = append(out.Items, under[min(len(top.Items), len(under)):]...)
	return out, nil
}
