package audit

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// file is what one file says of one client.
type file struct {
	path, role string
	// framework is what the service's framework does around the client. It is zero if there is none.
	framework framework.Behaviour
	// warnings are sentences about lines that do not do what they seem to. Each begins with its place.
	warnings []string
	// rules say how the file was read, and what its framework adds to it.
	rules []string
	// given holds all that the client library is given, by the exact name that it gets, with the framework's own
	// properties. Placeholders are filled in, but for those in credentials and those without a value. A property's
	// Name is the key as the file has it. Its Line is 0 if the framework set it.
	given map[string]properties.Property
	// known holds the role's properties, by Java's name where it has one.
	known map[string]properties.Property
	// ignored holds those that are overridden, or that the role's client does not have.
	ignored []properties.Property
	// onlyIn holds, for each dialect, a decisive property that only it has.
	onlyIn map[dialect]properties.Property

	// source is all that the file says of the role, and client the part of it that this is about.
	source *framework.File
	client *framework.Client
}

// readFile returns the first of a file's clients. It returns an empty file for an empty path.
func (r Request) readFile(path, role, profile string) (*file, error) {
	if path == "" {
		return newFile(path, role, &framework.File{}, &framework.Client{})
	}
	request := fileRequest(path, role, profile)
	request.ReadFile = r.files.Read
	source, err := framework.Read(request)
	if err != nil {
		return nil, err
	}
	return newFile(path, role, source, source.Clients[0])
}

func fileRequest(path, role, profile string) framework.Request {
	return framework.Request{
		Path: path, Role: role, Profile: profile, LookupEnv: os.LookupEnv,
		Names: framework.Names{
			Java: javaNames.names(role), Role: knownNames(role), All: knownNames(producer, consumer),
			Decisive: decisive[role],
		},
	}
}

// newFile returns what a file says of one of its clients.
func newFile(path, role string, source *framework.File, client *framework.Client) (*file, error) {
	f := &file{
		path: path, role: role, source: source, client: client, framework: client.Behaviour,
		warnings: slices.Clone(source.Warnings), rules: slices.Concat(source.Rules, client.Rules),
		ignored: slices.Clone(client.Ignored), given: map[string]properties.Property{},
		known: map[string]properties.Property{}, onlyIn: map[dialect]properties.Property{},
	}
	s := sorter{file: f, ownNames: knownNames(role), allNames: knownNames(producer, consumer, topic)}
	for _, setting := range client.Settings {
		f.given[setting.Name] = setting.From
		if err := s.add(setting.Name, setting.From); err != nil {
			return nil, err
		}
	}
	if source.Plain && len(client.Settings) > 0 && !s.sawKafka && len(client.Gaps) == 0 {
		return nil, fmt.Errorf("%s holds no property of Kafka's, by a client's names or a framework's; "+
			"an empty file stands for the defaults", path)
	}
	return f, nil
}

// sorter puts each property of a file into one of its lists.
type sorter struct {
	*file
	// ownNames are the properties of the file's role, and allNames those of any role.
	ownNames, allNames []string
	// sawKafka says that some property is Kafka's, for any role.
	sawKafka bool
}

// add takes a property by the name that its client gets.
func (s *sorter) add(name string, p properties.Property) error {
	name = strings.ToLower(name)
	if s.role == topic { // The file may be a KafkaTopic of Strimzi's.
		name = strings.TrimPrefix(strings.TrimPrefix(name, "spec."), "config.")
	}
	own, anyRoles := slices.Contains(s.ownNames, name), slices.Contains(s.allNames, name)
	s.sawKafka = s.sawKafka || own || anyRoles
	if !own && !anyRoles {
		if meant, found := misspelling(name, s.role, s.ownNames); found {
			return p.Errorf("no client has this property, so a deployment runs without it; did you mean %q?", meant)
		}
	}
	if !own {
		s.ignored = append(s.ignored, p)
		return nil
	}
	canonical := cmp.Or(aliases[name], name)
	if old, replaced := s.known[canonical]; replaced {
		s.ignored = append(s.ignored, old)
	}
	s.known[canonical] = p
	s.noteDialect(name, p)
	return nil
}

// noteDialect remembers a property that shows which dialect the file is in.
func (f *file) noteDialect(name string, p properties.Property) {
	inJava := slices.Contains(javaNames.names(f.role), name)
	inLibrdkafka := slices.Contains(librdkafkaNames.names(f.role), name)
	isDecisive := slices.Contains(decisive[f.role], name)
	switch {
	case inJava && !inLibrdkafka && isDecisive:
		f.onlyIn[javaNames] = p
	case inLibrdkafka && !inJava && (isDecisive || aliases[name] != ""):
		f.onlyIn[librdkafkaNames] = p
	}
}

// set returns the lines with which the client gets a value for a property, in the file's own syntax. One with a Line
// replaces the value of that line, in its File, and takes the line out if its Value is empty. One with Line 0 is a new
// key for its File and Document. There are none if no key would have that effect.
func (f *file) set(name, value string) []properties.Property {
	if line, found := f.known[name]; found && f.source.Plain || f.path == "" { // The line may have an alias.
		line.Name, line.Value = cmp.Or(line.Name, name), value
		return []properties.Property{line}
	}
	for alias, line := range f.given {
		if aliases[alias] == name && line == f.known[name] {
			name = alias
		}
	}
	return f.client.Set(name, value)
}

// frameworkSettings says what became of the lines that are the framework's own.
func (f *file) frameworkSettings() (honoured, unmodelled []Setting) {
	for _, p := range f.client.Honoured {
		honoured = append(honoured, Setting{Role: f.role, Name: p.Name, Value: p.Value})
	}
	for _, gap := range f.client.Gaps {
		affects := allClaims
		if !gap.Loss {
			affects = orderClaims
		} else if !gap.Order {
			affects = lossClaims
		}
		unmodelled = append(unmodelled, Setting{Role: f.role, Name: gap.From.Name, Why: gap.Why, impact: affects})
	}
	return honoured, unmodelled
}

// value returns a known property's value as it is written, or "".
func (f *file) value(name string) string { return f.known[name].Value }

func (f *file) has(name string) bool {
	_, given := f.known[name]
	return given
}

// hasOwnRole reports whether the file has a property that only its role has.
func (f *file) hasOwnRole() bool {
	theirs := knownNames(otherRole[f.role])
	for name := range f.known {
		if !slices.Contains(theirs, name) {
			return true
		}
	}
	return false
}

// hasOtherRole reports whether it has one that would be decisive for the other role.
func (f *file) hasOtherRole() bool {
	return f.source.Plain && slices.ContainsFunc(f.ignored, func(p properties.Property) bool {
		return slices.Contains(decisive[otherRole[f.role]], strings.ToLower(p.Name))
	})
}
