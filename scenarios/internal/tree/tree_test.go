package tree

import (
	"fmt"
	"strings"
	"testing"
)

// flow writes a tree on one line.
func flow(n *Node) string {
	var parts []string
	switch n.Kind {
	case List:
		for _, item := range n.Items {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Mapping:
		for _, p := range n.Pairs {
			parts = append(parts, p.Key+": "+flow(p.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Null:
		return "~"
	default:
		return n.Text
	}
}

func read(t *testing.T, text string) *Node {
	t.Helper()
	n, err := Read([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return n
}

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"a: 3.10\nb: 4.0\nc: 010\nd: no\ne: 2024-01-02": "{a: 3.10, b: 4.0, c: 010, d: no, e: 2024-01-02}",
		"a: null\nb: 'null'\nc:\nd: !!str 1":            "{a: ~, b: null, c: ~, d: 1}",
		"a: &x [1]\nb: *x":                              "{a: [1], b: [1]}",
		"a: &x {k: 1, l: 2}\nb: {<<: *x, K: 3}":         "{a: {k: 1, l: 2}, b: {K: 3, l: 2}}",
		"<<: [{k: 1}, {k: 2, l: 3}]":                    "{k: 1, l: 3}",
		"'<<': 1":                                       "{<<: 1}",
		"%YAML 1.2\n---\na: 1\n...\n":                   "{a: 1}",
		"---\n# note\n---\na: 1\n---\n":                 "{a: 1}",
		"a:\t1\t\n\t\n\t# note\nb: 2":                   "{a: 1, b: 2}",
		"a: [1]\n\t\nb: 'c'\n\t# note\nd: 1":            "{a: [1], b: c, d: 1}",
		"# caf\xe9\na: 1\r\n\x1a":                       "{a: 1}",
		`{"a": [1, "b"]}`:                               "{a: [1, b]}",
	} {
		if got := flow(read(t, text)); got != want {
			t.Errorf("%q reads as %s, want %s", text, got, want)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	manyLines := strings.Repeat("# é\n", 5000)
	for text, want := range map[string]string{
		"":                        "1: the file is empty",
		"# only\n\n---\n":         "1: the file is empty",
		"a: 1\n---\nb: 2":         "2: a second YAML document",
		"a: 1\nb: 2\na: 3":        `3: duplicate key "a", first given on line 1`,
		"a: 1\nA: 1":              `2: duplicate key "A"`,
		"a: 1\nb: caf\xe9":        "2: this line is not UTF-8",
		"a:\n\u00a0\u00a0b: 1":    "2: this line has no-break spaces",
		"a: 1\nb: !include x":     `2: a YAML tag means nothing`,
		"a: 1\nb: {{count}}":      "2: a key must be a name",
		"a: 1\n<<: 2":             "2: << takes a mapping",
		"a: 1\nb: 2\nc: *x\nd: 4": "3: not valid YAML: an alias has no anchor",
		"a:\n  b: 1\n\tc: 2\nd: 3": "3: not valid YAML: found a tab character that violates indentation; " +
			"indent with spaces",
		"a: 1\nb\nc: 2": "2: not valid YAML: could not find expected ':'",
		"a: 1\nb: [1,\n  2,\n  3}\nc: 2": "2: not valid YAML: did not find expected ',' or ']'; " +
			"check the colons, commas, quotes and brackets from here to line 4",
		"a: 1\nb: \"c\n  \\q\"":            "3: not valid YAML: found unknown escape",
		"a: 1\nb: [1,\n\n":                 "2: not valid YAML: did not find expected node content",
		"a\x00:\x00 \x001\x00":             "1: not valid YAML: control characters",
		manyLines + "\x01":                 "5001: not valid YAML: control characters",
		"a: 1\nb:\n    c: 1\n  d: 2\ne: 3": "4: not valid YAML: did not find expected key",
		"a: 1\nb: {c: 1\nd: 2\ne: 3\n":     "2: not valid YAML: did not find expected ',' or '}'",
		"a: 1\nb: \"c\nd: 2\n":             "2: not valid YAML: found unexpected end of stream",
		"a: 1\nb: \x01\nc: 2":              "2: not valid YAML: control characters",
		"a: &x [*x]":                       "1: values are nested more than 32 deep",
		"a: &x {<<: *x}":                   "1: values are nested more than 32 deep",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for _, c := range []struct {
		want  string
		limit int
		file  func(n int) string
	}{
		{"larger than 256 KiB", MaxBytes, func(n int) string { return "a: 1\n" + strings.Repeat("#", n-5) }},
		{"more than 32 deep", maxDepth, nested},
		{"more than 1000 times", maxAliases, func(n int) string { return "[&x 1" + strings.Repeat(",*x", n) + "]" }},
		{"more than 100000 values", maxValues, func(n int) string { return "[1" + strings.Repeat(",1", n-2) + "]" }},
		{"longer than 4096 bytes", maxScalar, func(n int) string { return "a: " + strings.Repeat("x", n) }},
	} {
		if _, err := Read([]byte(c.file(c.limit))); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if _, err := Read([]byte(c.file(c.limit + 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("past the limit: got %v, want %s", err, c.want)
		}
	}

	var laughs strings.Builder
	laughs.WriteString("a0: &a0 [x]\n")
	for i := 1; i < 20; i++ {
		fmt.Fprintf(&laughs, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for text, want := range map[string]string{
		laughs.String(): "more than 1000 times",
		nested(50_000):  "more than 32 deep",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOverlay(t *testing.T) {
	for _, c := range [][3]string{
		{"{a: {b: 1, c: 2}}", "{A: {c: 3, d: 4}}", "{A: {b: 1, c: 3, d: 4}}"},
		{"{a: 1, b: 2}", "{a: ~, c: ~}", "{a: ~, b: 2, c: ~}"},
		{"[{a: 1}, {b: 2}]", "{a: 3}", "[{a: 3}, {b: 2, a: 3}]"},
		{"[{a: 1}, {a: 2}, {a: 3}]", "[{}, {a: 4}]", "[{a: 1}, {a: 4}, {a: 3}]"},
		{"[a, b, c]", "[~, d]", "[d, c]"},
		{"{a: 1}", "[{b: 2}, {c: 3}]", "[{a: 1, b: 2}, {c: 3}]"},
		{"[a, b]", "c", "c"},
		{"a", "{b: 1}", "{b: 1}"},
	} {
		base, top := read(t, c[0]), read(t, c[1])
		got, err := Overlay(base, top)
		if err != nil || flow(got) != c[2] {
			t.Fatalf("%s over %s: got %s, %v, want %s", c[1], c[0], flow(got), err, c[2])
		}
		if flow(base) != c[0] || flow(top) != c[1] {
			t.Errorf("%s over %s changed them to %s and %s", c[1], c[0], flow(top), flow(base))
		}
	}
	for _, c := range [][3]string{
		{"[a]", "[b, ~]", "no item in this place"},
		{"[]", "{a: 1}", "every item of an empty list"},
		{
			"[" + strings.Repeat("{},", 1000) + "]",
			"{a: [" + strings.Repeat("1,", 1000) + "]}",
			"more than 100000 values",
		},
	} {
		if _, err := Overlay(read(t, c[0]), read(t, c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func TestLocate(t *testing.T) {
	n := read(t, `# 1
one:
  config:
    a.b: 4
    a.b.c: 5
many:
  - x: 7
    y: 8
  - x: 9
    Y: 10
`)
	for path, want := range map[string]int{
		"one.config.a.b": 4, "one.config.a.b.c": 5, "one.0.config.a.b": 4, "one.config.a": 3,
		"many.1.y": 10, "many.1": 9, "many.y": 8, "many.1.z": 9, "many.5.x": 6, "absent.x": 2,
	} {
		if got := n.Locate(path); got != want {
			t.Errorf("%s is on line %d, got %d", path, want, got)
		}
	}
}

func TestComment(t *testing.T) {
	for text, want := range map[string]string{
		"# First.\n# Second.\na: 1":                                         "First.",
		"\n---\n#\n# ====\n# yaml-language-server: $schema=x\n## Title  \n": "Title",
		"a: 1\n# Later.": "",
	} {
		if got := Comment(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
