package tree

import (
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	// The library refuses this directive, although it reads such files.
	version12 = regexp.MustCompile(`(?m)^%YAML 1\.2\b`)
	// The library refuses a tab on a line that has no value.
	idleTabs = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*(#|$)`)
)

// parse returns the only document of text that holds anything.
func parse(text string) (*yaml.Node, error) {
	text = version12.ReplaceAllString(text, "%YAML 1.1")
	text = idleTabs.ReplaceAllString(text, "$1")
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

// documents returns the first two documents that hold anything, so that a stray --- does no harm.
func documents(text string) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	for dec := yaml.NewDecoder(strings.NewReader(text)); len(docs) < 2; {
		doc := new(yaml.Node)
		if err := dec.Decode(doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(doc.Content) > 0 && (doc.Content[0].Kind != yaml.ScalarNode || doc.Content[0].Tag != "!!null") {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// syntaxError finds the line at fault. The library names none, or the line where the enclosing
// block began, so this looks for the fewest lines that fail in the same way.
func syntaxError(text string, cause error) error {
	lines := strings.SplitAfter(strings.TrimRight(text, "\n"), "\n")
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, err := documents(strings.Join(lines[:i+1], ""))
		return err != nil && err.Error() == cause.Error()
	})
	problem := errorPrefix.ReplaceAllString(cause.Error(), "")
	advice := "check the indentation, colons, quotes and brackets here and just above"
	indent := lines[at][:len(lines[at])-len(strings.TrimLeft(lines[at], " \t"))]
	switch {
	case strings.Contains(problem, "max depth"):
		return tooDeep(at + 1)
	case strings.Contains(indent, "\t"):
		advice = "indent with spaces, not tabs"
	case strings.Contains(problem, "control characters"):
		advice = "a scenario is a text file"
	case strings.Contains(problem, "unknown anchor"):
		problem, advice = "an alias has no anchor", "define &NAME before *NAME, or quote text that starts with *"
	}
	return Errorf(at+1, "not valid YAML: %s; %s", problem, advice)
}
