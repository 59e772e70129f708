package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// client is what a library makes of one file.
type client struct {
	*values
	library  library.Library
	question protocol.Question
	library.Settings
}

// libraryOf returns the library that reads a file.
func (in inputs) libraryOf(f *file) library.Library {
	r := in.readerOf(f.role)
	return library.Of(r.client, drivers.Role(f.role), r.evidence.dialect)
}

// serializer matches the properties that librdkafka's bindings take for themselves.
var serializer = regexp.MustCompile(`^(key|value)\.(de)?serializer$`)

// reaches reports whether a property is taken to get as far as the library. A service may keep settings of its own in
// its client's file, and must then take them out before librdkafka sees them.
func (f *file) reaches(l library.Library, name string) bool {
	if l.Dialect == library.Librdkafka && serializer.MatchString(name) {
		return false
	}
	return l.Takes(name) || isKafkas(name) || f.meant[name] != ""
}

func (f *file) question(l library.Library) protocol.Question {
	var given []protocol.Property
	for _, s := range f.given {
		if f.reaches(l, s.Name) {
			given = append(given, protocol.Property{Name: s.Name, Value: s.From.Value})
		}
	}
	return l.Question(given)
}

// start returns the client that a file makes, with a copy of the file that says which of its lines have an effect.
func (m *model) start(f *file) (client, error) {
	l := m.libraryOf(f)
	c := client{library: l, question: f.question(l)}
	outcome := m.outcome(l, c.question)
	c.values, c.Settings = newValues(m.sorted(*f, l, outcome.Ignored)), outcome.Settings
	for _, name := range decisive[f.role] {
		if name != transactionalID { // Only its presence matters.
			c.err = cmp.Or(c.err, c.known[name].Resolved())
		}
	}
	if outcome.Refusal != nil {
		c.err = cmp.Or(c.err, m.refusal(c, *outcome.Refusal))
	}
	return c, c.err
}

// withheld reports whether the library has not seen the value of a setting that the file has.
func (c client) withheld(setting string) bool {
	return slices.ContainsFunc(c.question.Properties, func(p protocol.Property) bool {
		return p.Withheld && c.library.Setting(p.Name) == setting
	})
}

// honour returns a setting's value, and notes that the run uses it.
func honour[T any](c client, setting string, value T) T {
	if c.has(setting) && !c.withheld(setting) {
		c.honoured[setting] = fmt.Sprint(value)
	}
	return value
}

// shortened is honour for a number, which it brings into the range in which a run of a few seconds can use it.
func (c client) shortened(setting string, n, low, high int) int {
	usable, text := min(max(n, low), high), strconv.Itoa(n)
	if usable != n {
		text = fmt.Sprintf("%d (run as %d)", n, usable)
	}
	honour(c, setting, text)
	return usable
}

// previousJava is the last release before 4.0, which refuses much that it took.
const previousJava = "java@3.9.1"

// refusal points to the line with which a client would not start, and to any library that the service may have instead.
func (m *model) refusal(c client, r library.Refusal) error {
	line := properties.Property{File: c.path, Name: "the " + c.role}
	var hints []string
	for _, name := range slices.Backward(r.Names) {
		if p, found := c.known[name]; found {
			line = p
		} else if p, found := c.line(name); found {
			line = p
			hints = append(hints, c.correction(c.library, name))
		}
	}
	if strings.ContainsAny(line.Value, `#"'`) {
		hints = append(hints, "in a properties file, quotes and a # after the value are part of it")
	}
	offer := func(mayBe bool, other string) {
		client, _ := drivers.Parse(other) // It is one of those below.
		l := library.Of(client, c.library.Role, "")
		if mayBe && l.Predict(c.file.question(l)).Refusal == nil {
			flag := "--client " + other
			if m.ownLibraries {
				flag = fmt.Sprintf("--%s %s=%s", c.role, other, c.path)
			}
			hints = append(hints, fmt.Sprintf("%s would start, so if that is deployed, give %s", l, flag))
		}
	}
	by := m.readerOf(c.role)
	offer(!by.versionGiven && by.client.Name() == string(library.Java), previousJava)
	offer(by.evidence.undecided, string(library.Librdkafka))
	if by.evidence.dialect == library.Librdkafka {
		hints = append(hints, by.evidence.text)
	}
	why := slices.DeleteFunc(slices.Insert(hints, 0, strings.TrimSuffix(r.Why, ".")), isEmpty)
	return line.Errorf("%s would not start: %s", c.library, strings.Join(why, "; "))
}

func isEmpty(text string) bool { return text == "" }
