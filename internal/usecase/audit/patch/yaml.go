package patch

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// yamlSyntax edits YAML or JSON as text, at the places that the parser gives. Encoding the parsed tree again would
// change lines that have nothing to do with the edit.
type yamlSyntax struct{ text *buffer }

var (
	errNotMapping = errors.New("the YAML has no mapping in which its key could go")
	errLineBreak  = errors.New("the file has a Unicode line separator, which YAML and Git count differently")
	errNoValue    = errors.New("its value is written in a way that Ordeal cannot edit")

	// mavenValue matches a value that Maven fills in, and that is not YAML until then.
	mavenValue = regexp.MustCompile(`(?m)(: +)@([\w.-]+)@`)
	// anchorAndTag matches what may stand before a value.
	anchorAndTag = regexp.MustCompile(`^(?:[&!]\S*\s+)*`)
	quotedScalar = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	colon        = regexp.MustCompile(`^\s*:`)
	comma        = regexp.MustCompile(`^\s*,\s*`)
	needsNoQuote = regexp.MustCompile(`^\w[\w.-]*$`)
)

// entry is one key of a mapping, or an item of a list, which is then its own key.
type entry struct {
	in, key, value *yaml.Node
	// parent is the entry whose value the mapping is, or nil at the top of a document.
	parent *entry
}

func (s yamlSyntax) top(document int) (*yaml.Node, error) {
	text := mavenValue.ReplaceAllString(s.text.normalized(), "${1}_${2}_") // Every column stays.
	if strings.ContainsAny(text, "\u0085\u2028\u2029") {
		return nil, errLineBreak
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root yaml.Node
	for range document + 1 {
		root = yaml.Node{}
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) && document == 0 { // The file has only comments.
			return &root, nil
		}
		if err != nil { // Its message may quote a value.
			return nil, errNotMapping
		}
	}
	return root.Content[0], nil
}

// descend calls visit for each entry on the way to a folded name, with the rest of that name. The recursion ends,
// since reading the file has refused aliases that contain themselves.
func descend(n *yaml.Node, name string, parent *entry, merged bool, visit func(e *entry, rest string)) {
	switch n.Kind {
	case yaml.AliasNode:
		descend(n.Alias, name, parent, merged, visit)
	case yaml.SequenceNode:
		for i, item := range n.Content {
			if rest, leads := strings.CutPrefix(name, strconv.Itoa(i)); leads {
				visit(&entry{in: n, key: item, value: item}, rest)
				descend(item, rest, nil, merged, visit)
			}
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			e := &entry{in: n, key: pair[0], value: pair[1], parent: parent}
			if e.key.Tag == "!!merge" {
				for _, source := range mergedMappings(e.value, merged) {
					descend(source, name, nil, merged, visit)
				}
			} else if rest, leads := strings.CutPrefix(name, fold(e.key.Value)); leads {
				visit(e, rest)
				descend(e.value, rest, e, merged, visit)
			}
		}
	}
}

func mergedMappings(value *yaml.Node, wanted bool) []*yaml.Node {
	switch {
	case !wanted:
		return nil
	case value.Kind == yaml.SequenceNode:
		return value.Content
	}
	return []*yaml.Node{value}
}

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func (s yamlSyntax) find(e Edit) (found *entry, err error) {
	top, err := s.top(e.Document)
	if err != nil {
		return nil, err
	}
	descend(top, fold(e.Name), nil, true, func(candidate *entry, rest string) {
		if rest == "" && candidate.key.Line == e.Line {
			found = candidate
		}
	})
	if found == nil {
		return nil, errNoKey
	}
	return found, nil
}

// from returns the text from a node's first character, after any anchor or tag, to the end of the file.
func (s yamlSyntax) from(n *yaml.Node) span {
	rest := span{len(s.text.runes), len(s.text.runes)}
	if lines := s.text.lines(); n.Line <= len(lines) {
		rest.start = min(lines[n.Line-1].start+n.Column-1, rest.end)
	}
	rest.start = s.text.match(anchorAndTag, rest).end
	return rest
}

// scalar returns where a quoted scalar, an alias, or a plain scalar of one line stands. For any other node it is empty.
func (s yamlSyntax) scalar(n *yaml.Node) span {
	rest := s.from(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return s.text.match(regexp.MustCompile(`^\*`+regexp.QuoteMeta(n.Value)), rest)
	case n.Kind != yaml.ScalarNode:
		return span{}
	case isQuoted(n):
		return s.text.match(quotedScalar, rest)
	}
	return s.text.match(regexp.MustCompile(`^(?:`+regexp.QuoteMeta(n.Value)+`|@[\w.-]+@)`), rest)
}

func isQuoted(n *yaml.Node) bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// block returns the first and last lines of an entry of a block mapping.
func (s yamlSyntax) block(e *entry) (first, last line) {
	lines := s.text.lines()
	first, last = lines[e.key.Line-1], lines[e.key.Line-1]
	for _, l := range lines[e.key.Line:] {
		text := s.text.slice(l.span)
		content := strings.TrimLeft(text, " \t")
		if content == "" || content[0] == '#' {
			continue
		}
		indent := len(text) - len(content)
		if indent < e.key.Column-1 || indent == e.key.Column-1 && !strings.HasPrefix(content, "- ") {
			break
		}
		last = l
	}
	return first, last
}

func (s yamlSyntax) replace(edit Edit) error {
	e, err := s.find(edit)
	if err != nil {
		return err
	}
	if at := s.scalar(e.value); !at.empty() {
		text := scalarText(edit.Value, isQuoted(e.value) || isQuoted(e.key) && isFlow(e.in) || edit.isVariable())
		if e.value.Style&yaml.SingleQuotedStyle != 0 {
			text = "'" + edit.Value + "'"
		}
		s.text.replace(at, text)
		return nil
	}
	separator := s.text.match(colon, span{s.scalar(e.key).end, len(s.text.runes)})
	if isFlow(e.in) || separator.empty() {
		return errNoValue
	}
	_, last := s.block(e)
	s.text.replace(span{separator.end, last.end}, " "+scalarText(edit.Value, edit.isVariable()))
	return nil
}

func scalarText(text string, quoted bool) string {
	if quoted || !needsNoQuote.MatchString(text) {
		return strconv.Quote(text)
	}
	return text
}

func (s yamlSyntax) remove(edit Edit) error {
	e, err := s.find(edit)
	if err != nil {
		return err
	}
	if isFlow(e.in) {
		return s.removeFromFlow(e)
	}
	// A parent with no keys left would read as an empty value, where a framework expects a mapping.
	for len(e.in.Content) == 2 && e.parent != nil && e.parent.value == e.in && e.in.Anchor == "" {
		e = e.parent
	}
	first, last := s.block(e)
	s.text.replace(span{first.start, last.next}, "")
	return nil
}

func (s yamlSyntax) removeFromFlow(e *entry) error {
	value := s.scalar(e.value)
	if value.empty() {
		return errNoValue
	}
	start := s.from(e.key).start
	after := s.text.match(comma, span{value.end, len(s.text.runes)})
	before := strings.TrimRight(s.text.slice(span{0, start}), " \t\r\n")
	if after.empty() && strings.HasSuffix(before, ",") { // JSON allows no comma after the last entry.
		start = len([]rune(before)) - 1
	}
	s.text.replace(span{start, after.end}, "")
	return nil
}
