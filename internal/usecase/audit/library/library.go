package library

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
)

// Library is one version of a client library, in one role.
type Library struct {
	Client  drivers.Client
	Role    drivers.Role
	Dialect Dialect

	manifest drivers.Manifest
	// version is that of the dialect's own library, whose table applies.
	version     string
	definitions map[string]definition
}

// Of returns a client's library, whose manifest must have defaults. If it reads no properties, they are read as the
// fallback's library would.
func Of(client drivers.Client, role drivers.Role, fallback Dialect) Library {
	l := Library{
		Client: client, Role: role, manifest: client.Manifest(), version: client.Version(),
		definitions: map[string]definition{},
	}
	l.Dialect = cmp.Or(Dialect(l.manifest.Validation.PropertyNames), fallback)
	if !l.ReadsProperties() {
		l.version = drivers.Client(fallback).Manifest().Version
	}
	for _, d := range tables()[l.Dialect] {
		// librdkafka checks the values of the other role's properties too.
		if d.holdsIn(l.version) && (d.isFor(l.Role) || l.Dialect == Librdkafka) {
			l.definitions[d.name] = d
		}
	}
	return l
}

// ReadsProperties reports whether the library takes properties itself, and so can be asked about them.
func (l Library) ReadsProperties() bool { return l.manifest.Validation.PropertyNames != "" }

// String names the library and its version, as a sentence would.
func (l Library) String() string {
	return strings.TrimSpace(l.manifest.Title + " " + l.Client.Version())
}

// since reports whether the library is this version or a later one.
func (l Library) since(version string) bool {
	return semver.Compare(semver.MajorMinor("v"+l.version), "v"+version) >= 0
}

// lookUp returns the definition of a name, or of the one that it is an alias of.
func (l Library) lookUp(name string) (definition, bool) {
	d, found := l.definitions[name]
	scope := ""
	if strings.HasPrefix(name, topicScope) { // That is only the table's way to write it.
		return definition{}, false
	}
	if !found && l.Dialect == Librdkafka {
		scope = topicScope
		d, found = l.definitions[scope+strings.TrimPrefix(name, "topic.")]
	}
	if d.aliasOf != "" {
		return l.definitions[scope+d.aliasOf], true
	}
	return d, found
}

// Setting returns the setting that a name sets, by Java's name where it has one. It returns "" for a name that has no
// meaning in this role.
func (l Library) Setting(name string) string {
	d, found := l.lookUp(name)
	if !found || !d.isFor(l.Role) {
		return ""
	}
	return javaName(d.name)
}

// Takes reports whether the library has a name, for this role or not.
func (l Library) Takes(name string) bool {
	_, found := l.lookUp(name)
	return found
}

// Outcome is what a library makes of a question. If there is a Refusal, the rest is zero.
type Outcome struct {
	Settings Settings
	// Ignored lists the names that the client does not have.
	Ignored []string
	Refusal *Refusal
}

// Refusal says why a client would not start.
type Refusal struct {
	// Names lists the settings that are at fault, as [Library.Setting] names them, the likeliest culprit first. An
	// unknown property has its own name.
	Names []string
	Why   string
}

func refuse(why string, names ...string) *Refusal { return &Refusal{Names: names, Why: why} }

// Read returns the outcome that an inspector's answer describes.
func (l Library) Read(q protocol.Question, a protocol.Answer) Outcome {
	if a.Refusal == "" {
		return Outcome{Settings: l.settings(a.Settings), Ignored: a.Ignored}
	}
	refusal := refuse(a.Refusal)
	for _, p := range q.Properties {
		if strings.Contains(a.Refusal, p.Name) {
			refusal.Names = append(refusal.Names, cmp.Or(l.Setting(p.Name), p.Name))
		}
	}
	return Outcome{Refusal: refusal}
}

// Predict returns the outcome that the library's inspector would give.
func (l Library) Predict(q protocol.Question) Outcome {
	c, ignored, refusal := l.parse(q)
	if refusal != nil {
		return Outcome{Refusal: refusal}
	}
	settings := l.settings(c.values)
	l.applyDefaults(c, &settings)
	if l.Role == drivers.AsProducer {
		refusal = l.applyIdempotence(c, &settings)
	}
	switch {
	case !l.ReadsProperties():
	case l.Dialect == Java:
		refusal = cmp.Or(refusal, l.javaRules(c))
	default:
		refusal = cmp.Or(refusal, l.librdkafkaRules(c, &settings))
	}
	if refusal != nil {
		return Outcome{Refusal: refusal}
	}
	return Outcome{Settings: settings, Ignored: ignored}
}

// config holds a client's values as its library would report them, before any rule between them has applied.
type config struct {
	values map[string]string
	// given lists the settings that the question has values for, by Java's names.
	given []string
}

func (c config) has(setting string) bool { return slices.Contains(c.given, setting) }

func (c config) number(name string) float64 { return number(c.values[name]) }

func (l Library) parse(q protocol.Question) (c config, ignored []string, _ *Refusal) {
	c.values = map[string]string{}
	for name, d := range l.definitions {
		if d.byDefault != "" {
			c.values[name] = d.byDefault
		}
	}
	for _, p := range q.Properties {
		d, found := l.lookUp(p.Name)
		switch {
		case !found && l.Dialect == Librdkafka && l.ReadsProperties():
			return c, nil, refuse("it has no such property", p.Name)
		case !found:
			ignored = append(ignored, p.Name)
		case !p.Withheld:
			value, problem := l.parseValue(d, p.Value)
			if problem != "" {
				return c, nil, refuse(fmt.Sprintf("its value must be %s", problem), cmp.Or(l.Setting(p.Name), p.Name))
			}
			c.values[d.name] = value
			c.given = append(c.given, javaName(d.name))
		}
	}
	return c, ignored, nil
}

// applyDefaults takes from the manifest those that decide a verdict. They are what the library does, which is not
// always what it reports.
func (l Library) applyDefaults(c config, s *Settings) {
	d := l.manifest.Defaults
	if l.Role == drivers.AsConsumer {
		otherwise(&s.Isolation, d.Isolation, c.has(IsolationLevel))
		otherwise(&s.Reset, d.Reset, c.has(OffsetReset))
		otherwise(&s.Assignor, d.Assignor, c.has(Assignors) || s.GroupProtocol == ConsumerProtocol)
		return
	}
	otherwise(&s.Acks, d.Acks, c.has(Acks))
	otherwise(&s.Idempotent, d.Idempotent || s.Transactional, c.has(Idempotence))
	otherwise(&s.Retries, d.Retries, c.has(Retries))
	otherwise(&s.InFlight, d.InFlight, c.has(InFlight))
	otherwise(&s.Partitioner, d.Partitioner, c.has(Partitioner) || c.has(PartitionerClass) || c.has(IgnoreKeys))
}

func otherwise[T any](setting *T, byDefault T, given bool) {
	if !given {
		*setting = byDefault
	}
}
