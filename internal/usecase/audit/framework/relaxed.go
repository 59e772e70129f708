package framework

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// A tree holds lines as Spring's relaxed binding finds them. A later one overrides an earlier.
type tree []node

// node is a line, and the elements of its key that are below the tree's root.
type node struct {
	*line
	path []element
}

// element is one part of a key. Letter case, dashes and underscores within it make no difference to its uniform name.
type element struct{ written, uniform string }

var keyElement = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)

func newTree(lines []*line) (t tree) {
	for _, l := range lines {
		n := node{line: l}
		for _, match := range keyElement.FindAllStringSubmatch(l.key, -1) {
			written := strings.TrimSuffix(strings.TrimPrefix(match[0], "["), "]")
			n.path = append(n.path, element{written, uniform(written)})
		}
		t = append(t, n)
	}
	return t
}

// below returns the tree under a key, which is given with dots and dashes.
func (t tree) below(key string) tree {
	for name := range strings.SplitSeq(key, ".") {
		t = t.child(name)
	}
	return t
}

func (t tree) child(name string) (found tree) {
	wanted := uniform(name)
	for _, n := range t {
		have, taken := "", 0
		// In a variable, an underscore may stand for a dash as well as for a dot.
		for taken < len(n.path) && (taken == 0 || n.variable && len(have) < len(wanted)) {
			have += n.path[taken].uniform
			taken++
		}
		if taken > 0 && have == wanted {
			found = append(found, node{n.line, n.path[taken:]})
		}
	}
	return found
}

// get returns the line that sets a key, or nil. Among spellings of it in one document, that with dashes wins.
func (t tree) get(key string) (best *line) {
	for _, n := range t.below(key) {
		if len(n.path) > 0 {
			continue
		}
		n.read = true
		canonical := n.Name == strings.ToLower(n.Name) && strings.HasSuffix(n.Name, key)
		if best == nil || !sameSource(best, n.line) || best.Name == n.Name || canonical {
			best = n.line
		}
	}
	return best
}

func sameSource(a, b *line) bool {
	return a.File == b.File && a.Document == b.Document && a.variable == b.variable
}

// entries returns the tree as Spring binds it to a map of strings. A key keeps its case there.
func (t tree) entries() layer {
	found := layer{}
	for _, n := range t {
		var parts []string
		for _, e := range n.path {
			parts = append(parts, e.written)
		}
		name := strings.Join(parts, ".")
		if n.Form == properties.List { // Spring numbers a list's items, and no client knows such a name.
			name += ".0"
		}
		if old := found[name]; old == nil || !sameSource(old, n.line) || old.Name == n.Name {
			found[name] = n.line
		}
	}
	return found
}

// names lists the elements at the tree's root, each once.
func (t tree) names() (names []string) {
	seen := map[string]bool{}
	for _, n := range t {
		if len(n.path) > 1 && !seen[n.path[0].uniform] {
			seen[n.path[0].uniform] = true
			names = append(names, n.path[0].written)
		}
	}
	return names
}

func (t tree) lines() (lines []*line) {
	for _, n := range t {
		lines = append(lines, n.line)
	}
	return lines
}

func (t tree) markRead() {
	for _, n := range t {
		n.read = true
	}
}

// has reports whether there is a line under any of the keys.
func (t tree) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return len(t.below(key)) > 0 })
}
