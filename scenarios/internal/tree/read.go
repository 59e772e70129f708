package tree

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// The limits on a file. Depth, aliases and values are counted with every alias expanded.
const (
	MaxBytes   = 256 << 10
	maxDepth   = 32
	maxAliases = 1000
	maxValues  = 100_000
	// maxScalar is the most bytes in one key or value.
	maxScalar = 4096
)

// standardTags are those that say no more than a value's type.
var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}

// Read returns the one document of a YAML file. Its error is an *Error.
func Read(data []byte) (*Node, error) {
	if len(data) > MaxBytes {
		return nil, Errorf(1, "the file is larger than %d KiB, the limit for a scenario; is it the right file?",
			MaxBytes>>10)
	}
	doc, err := parse(usertext.Decode(data))
	if err != nil {
		return nil, err
	}
	return new(reader).node(doc, 1)
}

// reader counts what a document has used of the limits.
type reader struct{ aliases, values int }

func tooDeep(line int) error {
	return Errorf(line, "values are nested more than %d deep, the limit; "+
		"look for unclosed brackets or an alias inside its own anchor", maxDepth)
}

func tooMany(line int) error {
	return Errorf(line, "the scenario expands to more than %d values, the limit; "+
		"use shorter lists or fewer aliases", maxValues)
}

func (r *reader) node(y *yaml.Node, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, tooDeep(y.Line)
	}
	r.values++
	if r.values > maxValues {
		return nil, tooMany(y.Line)
	}
	if y.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, y.Tag) {
		// The tag is not repeated: it may be a password that starts with !.
		return nil, Errorf(y.Line, "a YAML tag means nothing in a scenario; "+
			"write the value itself, in quotes if it starts with !")
	}
	switch y.Kind {
	case yaml.AliasNode:
		r.aliases++
		if r.aliases > maxAliases {
			return nil, Errorf(y.Line, "aliases are expanded more than %d times, the limit; write the values out",
				maxAliases)
		}
		n, err := r.node(y.Alias, depth)
		if err == nil {
			n.Line = y.Line
		}
		return n, err
	case yaml.SequenceNode:
		return r.list(y, depth)
	case yaml.MappingNode:
		return r.mapping(y, depth)
	default:
		return scalar(y)
	}
}

func scalar(y *yaml.Node) (*Node, error) {
	switch {
	case len(y.Value) > maxScalar:
		return nil, Errorf(y.Line, "a value is longer than %d bytes, the limit; is this a scenario file?", maxScalar)
	case strings.ContainsRune(y.Value, '\ufffd'):
		return nil, Errorf(y.Line, "this line is not UTF-8 or UTF-16 text; save the file as UTF-8")
	case y.Style == 0 && strings.HasPrefix(y.Value, "\u00a0"):
		return nil, Errorf(y.Line, "this line has no-break spaces, as text copied from a web page may; "+
			"replace them with plain spaces")
	case y.Tag == "!!null":
		return &Node{Kind: Null, Line: y.Line, Text: y.Value}, nil
	}
	return &Node{Kind: Scalar, Line: y.Line, Text: y.Value}, nil
}

func (r *reader) list(y *yaml.Node, depth int) (*Node, error) {
	n := &Node{Kind: List, Line: y.Line}
	for _, child := range y.Content {
		item, err := r.node(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.Items = append(n.Items, item)
	}
	return n, nil
}

func (r *reader) mapping(y *yaml.Node, depth int) (*Node, error) {
	n := &Node{Kind: Mapping, Line: y.Line}
	seen := map[string]int{}
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := r.node(y.Content[i], depth+1)
		if err != nil {
			return nil, err
		}
		if key.Kind == List || key.Kind == Mapping {
			return nil, Errorf(key.Line, "a key must be a name, not a list or a mapping; "+
				"is a {{template}} left unfilled? If Ordeal is to fill it in, put it in quotes")
		}
		name := strings.TrimSpace(key.Text)
		if first, twice := seen[strings.ToLower(name)]; twice {
			name, _ = CutKey(name)
			return nil, Errorf(key.Line, "duplicate key %s, first given on line %d; keep one",
				spelling.Quote(name), first)
		}
		seen[strings.ToLower(name)] = key.Line
		value, err := r.node(y.Content[i+1], depth+1)
		switch {
		case err != nil:
			return nil, err
		case y.Content[i].Tag != "!!merge":
			n.Pairs = append(n.Pairs, Pair{Key: name, Line: key.Line, Value: value})
		case value.Kind == List:
			merged = value.Items
		default:
			merged = []*Node{value}
		}
	}
	// As YAML has it, a mapping's own keys outrank merged ones, and an earlier merge a later.
	for _, source := range merged {
		if source.Kind != Mapping {
			return nil, Errorf(source.Line, "<< takes a mapping or a list of mappings, such as `<<: *defaults`")
		}
		for _, p := range source.Pairs {
			if _, given := seen[strings.ToLower(p.Key)]; !given {
				seen[strings.ToLower(p.Key)] = p.Line
				n.Pairs = append(n.Pairs, p)
			}
		}
	}
	return n, nil
}

// CutKey returns a key without the value that a typo has joined to it, as in {NAME=VALUE}. That may be a password.
func CutKey(key string) (name string, joined bool) {
	if i := strings.IndexAny(key, ":= \t"); i >= 0 {
		return key[:i], true
	}
	return key, false
}
