package framework

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// Client is one producer or consumer that a file configures.
type Client struct {
	// Channel is the name of its channel, binding or prefix. It is empty if it has none.
	Channel string
	Behaviour
	// Settings are what its library is given. Of two with one name, the later applies.
	Settings []Setting
	// Honoured are the framework's own lines that bear on it, and Ignored the other lines about Kafka.
	Honoured, Ignored []properties.Property
	Gaps              []Gap
	// Rules say what the framework adds to the file.
	Rules []string
	// Boot holds the keys that Spring Boot binds, and is nil unless the client is Boot's own.
	Boot Sources
	// IfJava says that it is another reading of the file, which applies only if the library is Java's.
	IfJava bool

	r *reader
	// key returns the key with which the file would set a client property, or "" if it cannot.
	key func(name string) string
	// alongside holds further lines without which a change to a property would do harm.
	alongside map[string][]properties.Property
	// anchor is the line beside which a new key belongs.
	anchor *line
}

// Setting is a client property.
type Setting struct {
	// Name is the one that the client gets.
	Name string
	// From has the key and place in the file, and the value that the client gets. Its Line is 0 if the framework
	// set it.
	From properties.Property
}

// Gap is a line whose effect a run cannot reproduce.
type Gap struct {
	From properties.Property
	Why  string
	// Loss and Order say which claims it may break.
	Loss, Order bool
}

// Set returns the lines with which the client would get a value, in the file's own syntax. One with a Line replaces
// that line's value, or takes the line out if its Value is empty. One with Line 0 is a new key for its File and
// Document. There are none if the client has the value, or if no key would give it that.
func (c *Client) Set(name, value string) (lines []properties.Property) {
	current, has := c.setting(name)
	switch {
	case current.Value == value:
		return nil
	case value == "":
		for _, s := range c.Settings {
			if s.Name == name && s.From.Line > 0 {
				lines = append(lines, withValue(s.From, ""))
			}
		}
	case has && current.Line > 0:
		lines = append(lines, withValue(current, value))
	case c.key(name) != "":
		lines = append(lines, c.newLine(c.key(name), value))
	}
	return append(lines, c.alongside[name]...)
}

func withValue(p properties.Property, value string) properties.Property {
	p.Value = value
	return p
}

func (c *Client) newLine(key, value string) properties.Property {
	p := properties.Property{Name: key, Value: value, File: c.r.Path}
	if c.anchor == nil {
		return p
	}
	p.File, p.Document = c.anchor.File, c.anchor.Document
	if c.anchor.variable {
		p.Name = c.anchor.holder + variableFor(key)
	}
	return p
}

// changedTo returns a Choice's Fix.
func (l *line) changedTo(value string) []properties.Property {
	return []properties.Property{withValue(l.Property, value)}
}

// newClient starts a client whose properties are set with keyPrefix and their name. A new key will stand beside the
// last of the lines near.
func (r *reader) newClient(framework, channel, keyPrefix string, near []*line) *Client {
	c := &Client{Channel: channel, Behaviour: Behaviour{Name: framework}, r: r}
	c.key = func(name string) string { return keyPrefix + name }
	for _, l := range near {
		if (l.File == r.Path || l.filledBy != nil) && l.alias == "" {
			c.anchor = l
		}
	}
	r.Clients = append(r.Clients, c)
	return c
}

func (c *Client) setting(name string) (properties.Property, bool) {
	for _, s := range slices.Backward(c.Settings) {
		if s.Name == name {
			return s.From, true
		}
	}
	return properties.Property{}, false
}

func (c *Client) value(name string) string {
	p, _ := c.setting(name)
	return p.Value
}

func (c *Client) isTrue(name string) bool { return strings.EqualFold(c.value(name), "true") }

// preset gives a property the framework's value, unless it has one.
func (c *Client) preset(name, value string) {
	if _, has := c.setting(name); !has {
		c.Settings = append(c.Settings, Setting{name, properties.Property{Name: name, Value: value, File: c.r.Path}})
	}
}

// drop takes a property away. It warns, with the reason, of a line that would have set anything but harmless.
func (c *Client) drop(name, harmless, why string) {
	if p, _ := c.setting(name); p.Line > 0 && !strings.EqualFold(p.Value, harmless) {
		c.r.warn(p, "it has no effect: %s", why)
	}
	c.Settings = slices.DeleteFunc(c.Settings, func(s Setting) bool { return s.Name == name })
}

// force gives a property the framework's value, whatever the file says.
func (c *Client) force(name, value, why string) {
	c.drop(name, value, why)
	c.preset(name, value)
	key := c.key
	c.key = func(wanted string) string {
		if wanted == name {
			return ""
		}
		return key(wanted)
	}
}

// lay gives the client the lines of a layer that Java's client knows, over what it has.
func (c *Client) lay(y layer) {
	for _, name := range slices.Sorted(maps.Keys(y)) {
		if slices.Contains(c.r.Names.Java, name) {
			c.give(name, y[name])
		}
	}
}

// tuning matches the properties that only make a client faster or slower, within the limits of a run.
var tuning = regexp.MustCompile(`\.(ms|size|bytes|memory|records)$|^compression\.`)

// give sets a property from a line, which may be nil.
func (c *Client) give(name string, l *line) {
	switch {
	case l == nil:
	case credential.MatchString(name): // The environment's secrets stay where they are.
		c.giveValue(name, l, l.Value)
	default:
		c.giveValue(name, l, c.r.value(l))
	}
}

func (c *Client) giveValue(name string, l *line, value string) {
	l.read = true
	if unresolved(value) && tuning.MatchString(name) && c.r.Role != "topic" {
		if slices.Contains(c.r.Names.Role, name) {
			c.r.warn(l.Property, "its placeholder has no value here, so the audit goes on with the default")
		}
		return
	}
	if slices.Contains(c.r.Names.Decisive, name) {
		c.r.decidingValue(l)
	}
	c.Settings = append(c.Settings, Setting{name, withValue(l.Property, value)})
}

// choice returns the one of choices that a line names, as relaxed binding reads it, or else the first.
func (c *Client) choice(l *line, choices ...string) string {
	if l == nil || c.r.value(l) == "" {
		return choices[0]
	}
	p := withValue(l.Property, c.r.decidingValue(l))
	c.r.fail(p.Resolved())
	at := slices.IndexFunc(choices, func(choice string) bool { return uniform(choice) == uniform(p.Value) })
	if at < 0 {
		c.r.fail(p.Errorf("its value must be one of %s, or %s would not start", strings.Join(choices, ", "), c.Name))
		return choices[0]
	}
	c.Honoured = append(c.Honoured, withValue(p, choices[at]))
	return choices[at]
}

// flag reads a line as Spring reads a boolean.
func (c *Client) flag(l *line, otherwise bool) bool {
	if c.r.value(l) == "" {
		return otherwise
	}
	p := withValue(l.Property, c.r.decidingValue(l))
	c.r.fail(p.Resolved())
	value, err := toBoolean(p.Value)
	if err != nil {
		c.r.fail(p.Errorf("%w, or %s would not start", err, c.Name))
	}
	c.Honoured = append(c.Honoured, withValue(p, value))
	return value == "true"
}

// from returns the From of a Choice that a line, which may be nil, has made.
func from(l *line) properties.Property {
	if l == nil {
		return properties.Property{}
	}
	return l.Property
}
