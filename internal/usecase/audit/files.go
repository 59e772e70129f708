package audit

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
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
	// given holds all that the client library is given, in order, with the framework's own properties. Placeholders
	// are filled in, but for those in credentials and those without a value.
	given []framework.Setting
	// meant gives, for each of those names that is nearly one of Kafka's, which that is.
	meant map[string]string
	// known holds the properties that have an effect, by Java's name where it has one, and ignored the others. A
	// client's file has them only in a model, since they depend on the library.
	known   map[string]properties.Property
	ignored []properties.Property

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
			Java: library.Java.Names(drivers.Role(role)), Role: knownNames(role), All: knownNames(producer, consumer),
			Decisive: decisive[role],
		},
	}
}

// newFile returns what a file says of one of its clients.
func newFile(path, role string, source *framework.File, client *framework.Client) (*file, error) {
	f := &file{
		path: path, role: role, source: source, client: client, framework: client.Behaviour,
		warnings: slices.Clone(source.Warnings), rules: slices.Concat(source.Rules, client.Rules),
		ignored: slices.Clone(client.Ignored), known: map[string]properties.Property{}, meant: map[string]string{},
	}
	sawKafka, ownNames := false, knownNames(role)
	for _, s := range client.Settings {
		if role == topic { // The file may be a KafkaTopic of Strimzi's.
			s.Name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(s.Name), "spec."), "config.")
		}
		f.given = append(f.given, s)
		if !isKafkas(s.Name) {
			f.meant[s.Name] = misspelling(s.Name, role, ownNames)
		}
		sawKafka = sawKafka || isKafkas(s.Name) || f.meant[s.Name] != ""
	}
	if source.Plain && len(client.Settings) > 0 && !sawKafka && len(client.Gaps) == 0 {
		return nil, fmt.Errorf("%s holds no property of Kafka's, by a client's names or a framework's; "+
			"an empty file stands for the defaults", path)
	}
	if role == topic {
		return f, f.sortTopic()
	}
	return f, nil
}

// sortTopic fills in what a topic's file has. A broker refuses a setting that it does not know.
func (f *file) sortTopic() error {
	for _, s := range f.given {
		if meant := f.meant[s.Name]; meant != "" {
			return s.From.Errorf("no topic has this setting; %s", didYouMean(meant))
		}
		if !slices.Contains(topicNames(), s.Name) {
			f.ignored = append(f.ignored, s.From)
			continue
		}
		name := cmp.Or(topicAliases[s.Name], s.Name)
		if old, replaced := f.known[name]; replaced {
			f.ignored = append(f.ignored, old)
		}
		f.known[name] = s.From
	}
	return nil
}

// line returns the last property that the client gets under a name.
func (f *file) line(name string) (properties.Property, bool) {
	for _, s := range slices.Backward(f.given) {
		if s.Name == name {
			return s.From, true
		}
	}
	return properties.Property{}, false
}

// spelling returns the name under which the client gets a setting, which may be an alias.
func (f *file) spelling(setting string) string {
	for _, s := range f.given {
		if line, found := f.known[setting]; found && s.From == line {
			return s.Name
		}
	}
	return setting
}

// set returns the lines with which the client gets a value for a property, in the file's own syntax. One with a Line
// replaces the value of that line, in its File, and takes the line out if its Value is empty. One with Line 0 is a new
// key for its File and Document. There are none if no key would have that effect.
func (f *file) set(name, value string) []properties.Property {
	if line, found := f.known[name]; found && f.source.Plain || f.path == "" { // The line may have an alias.
		line.Name, line.Value = cmp.Or(line.Name, name), value
		return []properties.Property{line}
	}
	return f.client.Set(f.spelling(name), value)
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
	ours, theirs := knownNames(f.role), knownNames(otherRole[f.role])
	return slices.ContainsFunc(f.given, func(s framework.Setting) bool {
		return slices.Contains(ours, s.Name) && !slices.Contains(theirs, s.Name)
	})
}

// hasOtherRole reports whether it has one that would be decisive for the other role.
func (f *file) hasOtherRole() bool {
	return f.source.Plain && slices.ContainsFunc(f.given, func(s framework.Setting) bool {
		return slices.Contains(decisive[otherRole[f.role]], s.Name)
	})
}
