package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

const maxProperties = 5000

// file is what one file says of one role.
type file struct {
	path, role string
	spring     bool
	// framework is what the service's framework does around the client. It is zero if there is none.
	framework framework.Behaviour
	// warnings are sentences about lines that do not do what they seem to. Each begins with its place.
	warnings []string
	// given holds all that the client library is given, by the exact name that it gets, with the framework's own
	// properties and without placeholders. A property's Name is the key as the file has it. Its Line is 0 if the
	// framework set it.
	given map[string]properties.Property
	// known holds the role's properties, by Java's name where it has one.
	known map[string]properties.Property
	// ignored holds those that are overridden, or that the role's client does not have.
	ignored []properties.Property
	// prefixed holds those that may be meant for the client, under a prefix that Ordeal does not know.
	prefixed []properties.Property
	// imports holds those that lead to more settings, which are not read.
	imports []properties.Property
	// onlyIn holds, for each dialect, a decisive property that only it has.
	onlyIn map[dialect]properties.Property
}

// readFile returns an empty file for an empty path.
func readFile(path, role, profile string) (*file, error) {
	f := &file{
		path: path, role: role,
		given: map[string]properties.Property{},
		known: map[string]properties.Property{}, onlyIn: map[dialect]properties.Property{},
	}
	if path == "" {
		return f, nil
	}
	all, err := readProperties(path, profile)
	if err != nil {
		return nil, err
	}
	f.spring = slices.ContainsFunc(all, isSpringKafka)
	if f.spring {
		f.framework.Name = "Spring Boot"
	}
	if role != topic {
		f.imports = imports(path, all, profile)
	}
	s := sorter{
		file: f, ownNames: knownNames(role), allNames: knownNames(producer, consumer, topic),
		precedence: map[string]precedence{},
	}
	for _, p := range all {
		if err := s.add(p); err != nil {
			return nil, err
		}
	}
	if len(all) > 0 && !s.sawKafka && !f.spring && len(f.imports) == 0 {
		return nil, fmt.Errorf("%s holds no property of Kafka's, by Java's, librdkafka's or Spring's names; "+
			"an empty file stands for the defaults", path)
	}
	return f, nil
}

// readProperties returns those of a file that apply under a profile.
func readProperties(path, profile string) ([]properties.Property, error) {
	all, err := properties.Read(path)
	if err != nil {
		return nil, err
	}
	if len(all) > maxProperties {
		return nil, fmt.Errorf("%s has more than %d properties, the limit", path, maxProperties)
	}
	for i, p := range all {
		all[i] = fromShell(p)
	}
	return inProfile(all, profile)
}

var environmentVariable = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)

// fromShell reads a line that sets an environment variable as a shell would.
func fromShell(p properties.Property) properties.Property {
	if name, value, sets := strings.Cut(p.Value, "="); sets && strings.EqualFold(p.Name, "export") {
		p.Name, p.Value = name, value
	}
	if environmentVariable.MatchString(p.Name) {
		p.Value = strings.Trim(p.Value, `"'`)
	}
	return p
}

// sorter puts each property of a file into one of its lists.
type sorter struct {
	*file
	// ownNames are the properties of the file's role, and allNames those of any role.
	ownNames, allNames []string
	// precedence is that of each property in known.
	precedence map[string]precedence
	// sawKafka says that some property is Kafka's, for any role.
	sawKafka bool
}

func (s *sorter) add(p properties.Property) error {
	name, rank, err := clientName(p, s.role)
	if err != nil {
		return err
	}
	reachesClient := !s.spring || rank != plainKey // Spring gives the client nothing else of its file.
	if reachesClient && rank >= s.precedence[name] {
		s.given[name] = p
	}
	own := reachesClient && (rank == springKey || slices.Contains(s.ownNames, name))
	anyRoles := slices.Contains(s.allNames, name)
	s.sawKafka = s.sawKafka || own || anyRoles
	if !own && !anyRoles && reachesClient {
		if meant, found := misspelling(name, s.role, s.ownNames); found {
			return p.Errorf("no client has this property, so a deployment runs without it; did you mean %q?", meant)
		}
	}
	canonical := cmp.Or(aliases[name], name)
	forOtherRole := strings.Contains(strings.ToLower(p.Name), "."+otherRole[s.role]+".")
	switch {
	case own && rank >= s.precedence[canonical]:
		if old, replaced := s.known[canonical]; replaced {
			s.ignored = append(s.ignored, old)
		}
		s.known[canonical] = p
		s.precedence[canonical] = rank
		s.noteDialect(name, p)
	case !own && endsInDecisiveName(p.Name, s.role, reachesClient) && (reachesClient || !isSpringKafka(p)):
		s.prefixed = append(s.prefixed, p)
		s.sawKafka = true
	case !s.spring || isSpringKafka(p) && !forOtherRole:
		s.ignored = append(s.ignored, p)
	}
	return nil
}

// clientName returns the name by which a client or a topic would know a property.
func clientName(p properties.Property, role string) (string, precedence, error) {
	name := strings.ToLower(p.Name)
	switch {
	case isSpringKafka(p):
		return fromSpring(p, role)
	case strings.HasPrefix(name, "spring.cloud.stream."):
		return streams, springKey, nil
	case role == topic: // The file may be a KafkaTopic of Strimzi's.
		name = strings.TrimPrefix(strings.TrimPrefix(name, "spec."), "config.")
	}
	return name, plainKey, nil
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
// key for its File and Document. There are several if the file configures several clients, and none if no key would
// have that effect.
func (f *file) set(name, value string) []properties.Property {
	line, found := f.known[name]
	if !found {
		line = properties.Property{Name: name, File: f.path}
		if f.spring {
			line.Name = "spring.kafka." + f.role + ".properties." + name
		}
	}
	line.Value = value
	return []properties.Property{line}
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
	return !f.spring && slices.ContainsFunc(f.ignored, func(p properties.Property) bool {
		return slices.Contains(decisive[otherRole[f.role]], strings.ToLower(p.Name))
	})
}
