package audit

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

const maxProperties = 5000

// file is what one file says of one role.
type file struct {
	path, role string
	spring     bool
	// set holds the properties that are the role's, by Java's name where it has one.
	set map[string]properties.Property
	// foreign holds those that may be meant for the client, under a prefix that Ordeal does not know.
	foreign, others []properties.Property
	// unread holds those that lead to more settings.
	unread []properties.Property
	// spelt holds, for each of Java and librdkafka, a decisive property that only it has.
	spelt map[string]properties.Property
}

func readFile(path, role, profile string) (*file, error) {
	f := &file{path: path, role: role, set: map[string]properties.Property{}, spelt: map[string]properties.Property{}}
	if path == "" {
		return f, nil
	}
	all, err := properties.Read(path)
	if len(all) > maxProperties {
		return nil, fmt.Errorf("%s has more than %d properties, the limit", path, maxProperties)
	}
	for i, p := range all {
		all[i] = fromShell(p)
	}
	if err == nil {
		all, err = inProfile(all, profile)
	}
	if err != nil {
		return nil, err
	}
	f.spring = slices.ContainsFunc(all, func(p properties.Property) bool { return springRoot.MatchString(p.Name) })
	if role != topic {
		f.unread = append(profileFiles(path, all, profile), slices.DeleteFunc(slices.Clone(all), func(p properties.Property) bool { return !bringsMore(p) })...)
	}
	own, anyRole := known(role), known(producer, consumer, topic)
	ranks, kafkas := map[string]int{}, f.spring || len(f.unread) > 0
	for _, p := range all {
		name, rank := strings.ToLower(p.Name), 0
		switch {
		case springRoot.MatchString(name):
			if name, rank, err = fromSpring(p, role); err != nil {
				return nil, err
			}
		case strings.HasPrefix(name, "spring.cloud.stream."):
			name, rank = "streams", 2
		case role == topic:
			name = strings.TrimPrefix(strings.TrimPrefix(name, "spec."), "config.") // a KafkaTopic of Strimzi's
		}
		// Spring hands the client nothing else of its file.
		passed := !f.spring || rank > 0
		ours, canonical := passed && (rank == 2 || slices.Contains(own, name)), cmp.Or(aliases[name], name)
		kafkas = kafkas || ours || slices.Contains(anyRole, name)
		meant, misspelt := "", false
		if !ours && passed {
			meant, misspelt = f.misspelt(name, own)
		}
		switch {
		case ours && rank >= ranks[canonical]:
			if old, replaced := f.set[canonical]; replaced {
				f.others = append(f.others, old)
			}
			f.set[canonical], ranks[canonical] = p, rank
			f.noteSpelling(name, p)
		case misspelt && !slices.Contains(anyRole, name):
			return nil, p.Errorf("no client has this property, so a deployment runs without it; did you mean %q?", meant)
		case !ours && f.endsDecisively(p.Name, passed) && (passed || !springRoot.MatchString(p.Name)):
			f.foreign, kafkas = append(f.foreign, p), true
		case !f.spring || springRoot.MatchString(p.Name) && !strings.Contains(strings.ToLower(p.Name), "."+opposite[role]+"."):
			f.others = append(f.others, p)
		}
	}
	if len(all) > 0 && !kafkas {
		return nil, fmt.Errorf("%s holds no property of Kafka's, by Java's, librdkafka's or Spring's names; an empty file stands for the defaults", path)
	}
	return f, nil
}

var opposite = map[string]string{producer: consumer, consumer: producer}

func (f *file) noteSpelling(name string, p properties.Property) {
	java, rd := slices.Contains(namesOf(drivers.Java, f.role), name), slices.Contains(namesOf(drivers.Librdkafka, f.role), name)
	if aliases[name] != "" && rd && !java || slices.Contains(decisive[f.role], name) && java != rd {
		f.spelt[map[bool]string{true: drivers.Java, false: drivers.Librdkafka}[java]] = p
	}
}

var variable = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)

// fromShell reads a line that sets an environment variable as a shell would.
func fromShell(p properties.Property) properties.Property {
	if name, value, sets := strings.Cut(p.Value, "="); sets && strings.EqualFold(p.Name, "export") {
		p.Name, p.Value = name, value
	}
	if variable.MatchString(p.Name) {
		p.Value = strings.Trim(p.Value, `"'`)
	}
	return p
}

// misspelt also knows a decisive name that lacks its last word, and one that is misspelt after its role.
func (f *file) misspelt(name string, own []string) (meant string, found bool) {
	for _, whole := range decisive[f.role] {
		if strings.Count(name, ".") > 1 && strings.HasPrefix(whole, name+".") {
			return whole, true
		}
	}
	if rest, prefixed := strings.CutPrefix(name, f.role+"."); prefixed && !slices.Contains(own, rest) {
		name = rest
	}
	return nearest.Typo(name, own)
}

var wordEnd = regexp.MustCompile(`([a-z])([A-Z])|[_-]`)

// endsDecisively matches such names as KAFKA_ACKS and app.requiredAcks. In a file of more than Kafka's
// settings, the words that other software has too count only if the name says whose they are.
func (f *file) endsDecisively(name string, onlyKafka bool) bool {
	name = "." + strings.ToLower(wordEnd.ReplaceAllString(name, "$1.$2"))
	onlyKafka = onlyKafka || strings.Contains(name, "kafka") || strings.Contains(name, "."+f.role+".")
	return slices.ContainsFunc(decisive[f.role], func(end string) bool {
		return strings.HasSuffix(name, "."+end) && (onlyKafka || end != retries && end != isolation)
	})
}

// hasOwn says whether the file has a property that only its role has.
func (f *file) hasOwn() bool {
	theirs := known(opposite[f.role])
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.set)), func(name string) bool { return !slices.Contains(theirs, name) })
}

// hasOthers says whether it has one that would be decisive for the other role.
func (f *file) hasOthers() bool {
	return !f.spring && slices.ContainsFunc(f.others, func(p properties.Property) bool {
		return slices.Contains(decisive[opposite[f.role]], strings.ToLower(p.Name))
	})
}

// showable matches what is surely a name. A line that has come loose from a password is not.
var showable = regexp.MustCompile(`^[A-Za-z][\w-]{0,40}([.\[]+[A-Za-z0-9][\w-]{0,40}\]?){1,12}$`)

var secret = regexp.MustCompile(`(?i)^[\w.-]{0,200}?(password|secret|jaas\.config)\.`)

// shown returns a property's name, if that cannot be a secret.
func shown(p properties.Property) string {
	if at := secret.FindStringIndex(p.Name); at != nil { // YAML makes keys of a password in braces
		return p.Name[:at[1]-1]
	}
	if variable.MatchString(p.Name) && p.Value != "" || showable.MatchString(p.Name) && (p.Value != "" || springRoot.MatchString(p.Name)) || slices.Contains(known(producer, consumer, topic), strings.ToLower(p.Name)) {
		return p.Name
	}
	return fmt.Sprintf("(line %d)", p.Line)
}
