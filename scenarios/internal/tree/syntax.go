package tree

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	// The library refuses this directive, although it reads such files.
	version12 = regexp.MustCompile(`(?m)^%YAML 1\.2\b`)
	// The library refuses a tab on some lines that have no value.
	tabsOnBlankLine = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*(#|$)`)
)

// parse returns the only document of text that holds anything.
func parse(text string) (*yaml.Node, error) {
	text = version12.ReplaceAllString(text, "%YAML 1.1")
	text = tabsOnBlankLine.ReplaceAllString(text, "$1")
	docs, err := documents(text)
	switch {
	case err != nil:
		return nil, syntaxError(text, err)
	case len(docs) == 0:
		return nil, Errorf(1, "the file is empty; the least scenario is `claim: {delivery: at-least-once, order: key}`")
	case len(docs) > 1:
		return nil, Errorf(docs[1].Line, "a second YAML document starts here; give each scenario a file of its own")
	}
	return docs[0].Content[0], nil
}

// documents returns the first two documents that hold anything, so that a stray --- is ignored.
func documents(text string) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for len(docs) < 2 {
		doc := new(yaml.Node)
		err := decoder.Decode(doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if len(doc.Content) > 0 && (doc.Content[0].Kind != yaml.ScalarNode || doc.Content[0].Tag != "!!null") {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// syntaxError turns the library's error into one that names the line to fix, and says how.
func syntaxError(text string, err error) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Errorf(1, "not valid YAML: %v", err)
	}
	lastLine := 1 + strings.Count(strings.TrimRight(text, "\n"), "\n")
	line := min(cause.Mark.Line, lastLine)
	problem := cause.Message
	advice := "check the indentation, colons, quotes and brackets here and just above"
	switch {
	case cause.Stage == yaml.ReaderStage: // This stage counts bytes, and not lines.
		line = 1 + strings.Count(text[:min(cause.Mark.Index, len(text))], "\n")
		advice = "a scenario is a text file, in UTF-8"
	case strings.Contains(problem, "max depth"):
		return tooDeep(line)
	case strings.Contains(problem, "unknown anchor"): // The name is left out, since it may be a password.
		problem = "an alias has no anchor"
		advice = "define &NAME before *NAME, or quote text that starts with *"
	case indentedWithTab(text, line):
		advice = "indent with spaces, not tabs"
	case leftOpen(cause) && cause.ContextMark.Line < line:
		advice = fmt.Sprintf("check the colons, commas, quotes and brackets from here to line %d", line)
		line = cause.ContextMark.Line
	}
	return Errorf(line, "not valid YAML: %s; %s", problem, advice)
}

// leftOpen reports whether the error is a bracket, quote or key that was never finished. A parser notices that only
// further down, so the line to fix is usually the one where it began.
func leftOpen(cause *yaml.LoadError) bool {
	switch cause.ContextMsg {
	case "while parsing a flow mapping", "while parsing a flow sequence", "while scanning a simple key":
		return true
	}
	return cause.ContextMsg == "while scanning a quoted scalar" && strings.HasPrefix(cause.Message, "found unexpected")
}

func indentedWithTab(text string, line int) bool {
	lines := strings.Split(text, "\n")
	return line >= 1 && line <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t")
}
