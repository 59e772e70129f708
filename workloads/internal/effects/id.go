package effects

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	pathspec "github.com/theory/jsonpath/spec"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// idFinder finds the id of an effect's input, in a header or at a path.
type idFinder struct {
	header string
	// path is `id-path`, and query is its compiled form.
	path    string
	query   *jsonpath.Path
	affixes []affix
	secrets *secret.Set
}

// affix is what the template of an input puts around a placeholder, as in "order-{{id}}".
type affix struct{ prefix, suffix string }

func affixesOf(name, template string) (affixes []affix) {
	around := regexp.MustCompile(`"([^"{}:,]*)\{\{` + name + `\}\}([^"{}:,]*)"`)
	for _, match := range around.FindAllStringSubmatch(template, -1) {
		affixes = append(affixes, affix{prefix: match[1], suffix: match[2]})
	}
	return affixes
}

// strip removes the first affix that a text has.
func strip(text string, affixes []affix) string {
	for _, a := range affixes {
		inner, hasPrefix := strings.CutPrefix(text, a.prefix)
		if inner, hasSuffix := strings.CutSuffix(inner, a.suffix); hasPrefix && hasSuffix && inner != text {
			return inner
		}
	}
	return text
}

// newIDFinder takes the template of the inputs, which a later stage's application does not have.
func newIDFinder(a spec.Application, template string, secrets *secret.Set) idFinder {
	return idFinder{
		header: a.IDHeader, path: a.IDPath, query: compilePath(a.IDPath), secrets: secrets,
		affixes: append(affixesOf("id", template), affix{}),
	}
}

// RecordIDs returns a function that finds the id in a record which an application wrote, by `id-path` or `id-header`.
func RecordIDs(a spec.Application, secrets *secret.Set) func(*kgo.Record) (uint64, error) {
	finder := newIDFinder(a, a.Record, secrets)
	return func(r *kgo.Record) (uint64, error) { return finder.find(effectOf(r)) }
}

// compilePath does not use the library's parser, since `id-path` allows more than RFC 9535: a name may have any
// character, as in $.order-id, and a number is an index or a name however it is written.
func compilePath(path string) *jsonpath.Path {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".[]", r) }
	var segments []*pathspec.Segment
	for step := range strings.FieldsFuncSeq(strings.TrimPrefix(path, "$"), isSeparator) {
		selectors := []pathspec.Selector{pathspec.Name(step)}
		if index, err := strconv.Atoi(step); err == nil && index >= 0 {
			selectors = append(selectors, pathspec.Index(index))
		}
		segments = append(segments, pathspec.Child(selectors...))
	}
	return jsonpath.New(pathspec.Query(true, segments...))
}

func (f idFinder) find(e Effect) (uint64, error) {
	text, err := f.text(e)
	if err != nil {
		return 0, err
	}
	return f.parse(text)
}

func (f idFinder) parse(text string) (uint64, error) {
	for _, a := range f.affixes {
		digits := strings.TrimSuffix(strings.TrimPrefix(text, a.prefix), a.suffix)
		digits = strings.TrimSuffix(digits, ".0") // a program that has only floating-point numbers may write 7.0
		if id, err := strconv.ParseUint(digits, 10, 63); err == nil {
			return id, nil
		}
	}
	return 0, fmt.Errorf("%s is not an id that inputs have", f.quote(text))
}

func (f idFinder) text(e Effect) (string, error) {
	if f.header != "" {
		text, found := e.Headers[f.header]
		if !found {
			text, found = e.Headers[http.CanonicalHeaderKey(f.header)]
		}
		if !found {
			return "", fmt.Errorf("it has no header %q", f.header)
		}
		return text, nil
	}
	text, err := f.atPath(e.Body)
	if err != nil {
		return "", fmt.Errorf("%s has nothing at %s: %w", f.quote(string(e.Body)), f.path, err)
	}
	return text, nil
}

func (f idFinder) atPath(body []byte) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // a float64 would round a large id
	var document any
	if err := decoder.Decode(&document); err != nil {
		return "", errors.New("it is not JSON")
	}
	found := f.query.Select(document)
	if len(found) == 0 || found[0] == nil {
		return "", fmt.Errorf("%q is missing", strings.TrimPrefix(f.path, "$."))
	}
	return fmt.Sprint(found[0]), nil
}

func (f idFinder) quote(text string) string { return spelling.Quote(f.secrets.Mask(text)) }
