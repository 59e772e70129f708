package tree

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind says which of a Node's fields hold its value.
type Kind uint8

// The kinds of node.
const (
	// Null is null, ~, or nothing at all, in which case Text is empty.
	Null Kind = iota
	Scalar
	List
	Mapping
)

// Node is one YAML value.
type Node struct {
	Kind Kind
	// Line counts from 1.
	Line  int
	Text  string
	Items []*Node
	Pairs []Pair
}

// Pair is one entry of a mapping. Line is the key's.
type Pair struct {
	Key   string
	Line  int
	Value *Node
}

// Error is a mistake on a line of the file.
type Error struct {
	Line int
	Text string
}

// Error returns the line and the text, ready to follow a file's name and a colon.
func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Text) }

// Errorf returns an *Error.
func Errorf(line int, format string, args ...any) error {
	return &Error{Line: line, Text: fmt.Sprintf(format, args...)}
}

// Empty reports whether n is nil, null, or a list or mapping with nothing in it.
func (n *Node) Empty() bool {
	return n == nil || n.Kind != Scalar && len(n.Items)+len(n.Pairs) == 0
}

// Get returns the value of a key in any letter case, or nil.
func (n *Node) Get(key string) *Node {
	for _, p := range n.Pairs {
		if strings.EqualFold(p.Key, key) {
			return p.Value
		}
	}
	return nil
}

// Locate returns the line of a dotted path such as "consumers.1.config.auto.offset.reset", or of as
// much of it as the tree has. Lists count from 0. The path may number a lone item that stands for a
// list, and need not number the first item of one.
func (n *Node) Locate(path string) int {
	line := n.Line
	for path != "" {
		head, rest, _ := strings.Cut(path, ".")
		index, err := strconv.Atoi(head)
		numbered := err == nil
		if p, after, ok := n.prefix(path); ok {
			n, line = p.Value, p.Line
			path = after
			continue
		}
		switch {
		case numbered && index >= 0 && index < len(n.Items):
			n = n.Items[index]
			line = n.Line
			path = rest
		case numbered && index == 0:
			path = rest
		case !numbered && len(n.Items) > 0:
			n = n.Items[0]
		default:
			return line
		}
	}
	return line
}

// prefix finds the longest key that opens path, since a Kafka property's name has dots of its own.
func (n *Node) prefix(path string) (best Pair, rest string, ok bool) {
	for _, p := range n.Pairs {
		size := len(p.Key)
		if size > len(path) || size <= len(best.Key) || !strings.EqualFold(path[:size], p.Key) {
			continue
		}
		if size == len(path) || path[size] == '.' {
			best, ok = p, true
			rest = strings.TrimPrefix(path[size:], ".")
		}
	}
	return best, rest, ok
}
