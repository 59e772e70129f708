package secret

import (
	"regexp"
	"strings"
)

// token matches ${secret:NAME}, ${NAME}, the start of ${NAME:-default}, and the last two with $$, which makes them
// plain text. Then comes the brace that may end a default, and the pairs of braces that do not.
var token = regexp.MustCompile(`\$\{secret:([A-Z_][A-Z0-9_]*)\}|\$?\$\{([A-Z_][A-Z0-9_]*)(\}|:?-)|` +
	`\}|\{\{[a-zA-Z_-]+\}\}|\$\{[a-z][\w.]*\}`)

// Part is plain text, or a variable if it has a Name.
type Part struct {
	Plain, Name string
	// Operator is ":-" or "-" for a variable with a Default, and means what it does to a shell.
	Operator string
	Default  []Part
	// marked is true for ${secret:NAME}.
	marked bool
}

// lookup returns a variable's value, and whether it is set.
type lookup func(variable Part) (string, bool)

// syntax returns the tokens of a text that are not yet what the program gets, as matches of token.
func syntax(text string) (tokens [][]int) {
	all := token.FindAllStringSubmatchIndex(text, -1)
	keep := make([]bool, len(all))
	var open []int
	for i, match := range all {
		switch found := text[match[0]:match[1]]; {
		case found == "}" && len(open) > 0:
			keep[i], keep[open[len(open)-1]] = true, true
			open = open[:len(open)-1]
		case strings.HasSuffix(found, "-") && !strings.HasPrefix(found, "$$"):
			open = append(open, i)
		default:
			keep[i] = match[2] >= 0 || match[4] >= 0 || found[0] == '{'
		}
	}
	for i, match := range all {
		if keep[i] {
			tokens = append(tokens, match)
		}
	}
	return tokens
}

// Parts returns the text's plain parts, and the variables that Ordeal fills in.
func (t Text) Parts() []Part {
	var parts []Part
	var outer [][]Part // the last of each is a variable whose default is being read
	done := 0
	for _, match := range syntax(t.Value) {
		found := t.Value[match[0]:match[1]]
		name := group(match, 0)
		part := Part{Name: t.Value[name.from:name.to], marked: match[2] >= 0}
		if t.Script && !part.marked || found[0] == '{' {
			continue
		}
		parts = append(parts, Part{Plain: t.Value[done:match[0]]})
		done = match[1]
		switch {
		case found == "}":
			around := outer[len(outer)-1]
			around[len(around)-1].Default = parts
			parts = around
			outer = outer[:len(outer)-1]
		case strings.HasPrefix(found, "$$"):
			parts = append(parts, Part{Plain: found[1:]})
		case strings.HasSuffix(found, "-"):
			part.Operator = t.Value[match[6]:match[7]]
			outer = append(outer, append(parts, part))
			parts = nil
		default:
			parts = append(parts, part)
		}
	}
	return append(parts, Part{Plain: t.Value[done:]})
}

// fill returns the text with the value of each variable that it names.
func (t Text) fill(value lookup) string { return join(t.Parts(), value) }

func join(parts []Part, value lookup) string {
	var out strings.Builder
	for _, part := range parts {
		text, set := part.Plain, true
		if part.Name != "" {
			text, set = value(part)
		}
		if part.Operator != "" && !set || part.Operator == ":-" && text == "" {
			text = join(part.Default, value)
		}
		out.WriteString(text)
	}
	return out.String()
}
