package framework

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const micronaut = "Micronaut"

var (
	micronautSection = regexp.MustCompile(`^kafka\.((producers|consumers)\.[^.]+|streams\.default)\.`)
	respelled        = regexp.MustCompile(`[^a-z0-9.]|^(` + strings.Join(containers, "|") + `)\.`)
)

func isMicronaut(lines []*line) bool {
	if hasKey(lines, "micronaut.") {
		return true
	}
	// A team may have such sections too, and then nests or respells the names in them as Micronaut does not.
	named := filter(lines, func(l *line) bool { return micronautSection.MatchString(l.key) })
	return len(named) > 0 && !slices.ContainsFunc(named, func(l *line) bool {
		return respelled.MatchString(micronautSection.ReplaceAllString(l.key, ""))
	})
}

func (r *reader) readMicronaut() {
	r.syntax, r.OnJVM = micronautSyntax, true
	r.applyEnvironments()
	isOwn := func(l *line) bool { return l.startsWith("kafka.") }
	addressed := filter(r.lines, isOwn)
	r.readPrefixes(filter(r.lines, func(l *line) bool { return !isOwn(l) && !l.startsWith("micronaut.") }),
		len(addressed) == 0)
	common := below(r.lines, "kafka.")
	streams := filter(addressed, func(l *line) bool { return l.startsWith("kafka.streams.") })
	switch {
	case len(streams) > 0 && !hasKey(addressed, "kafka.producers.", "kafka.consumers."):
		for _, name := range r.limited(sections(common.below("streams."))) {
			prefix := "streams." + name + "."
			r.newClient(kafkaStreams, name, "", streams).layStreams("kafka."+prefix, common, common.below(prefix))
		}
	case len(addressed) > 0:
		r.noteStreamsBeside(streams)
		r.readMicronautClients(common, addressed)
	}
	if len(r.Clients) == 0 {
		r.readPlain()
		return
	}
	r.account(addressed)
}

// applyEnvironments lays the files of Micronaut's environments, which are its profiles, over the main one.
func (r *reader) applyEnvironments() {
	named, f := r.lines, findFamily(r.Path)
	r.Profile = cmp.Or(r.Profile, f.own)
	active := splitList(strings.ToLower(cmp.Or(r.Profile, "default")))
	if f.own != "" {
		active = appendNew(active, f.own)
	}
	r.lines = r.loadAll(f.base, named)
	for _, name := range active {
		r.lines = append(r.lines, r.loadAll(f.byProfile[name], named)...)
	}
	r.noteProfiles(active, f.profiles)
}

// sections lists the first parts of a layer's names.
func sections(y layer) []string {
	found := map[string]bool{}
	for name := range y {
		if section, _, has := strings.Cut(name, "."); has {
			found[section] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// readMicronautClients finds a client for each id or group that the file names. They do not inherit from the one
// that is called default, which serves all others.
func (r *reader) readMicronautClients(common layer, addressed []*line) {
	section := r.Role + "s."
	named := common.below(section)
	// kafka.producers.acks lacks an id, and so does kafka.producers.enable.idempotence.
	maps.DeleteFunc(named, func(name string, _ *line) bool { return slices.Contains(r.Names.Java, name) })
	names := sections(named)
	if len(names) == 0 || slices.ContainsFunc(r.Names.Decisive, func(name string) bool { return common[name] != nil }) {
		names = appendNew(names, "default")
	}
	for _, name := range r.limited(names) {
		c := r.newClient(micronaut, name, "kafka."+section+name+".", addressed)
		c.lay(common)
		c.lay(named.below(name + "."))
		c.Rules = append(c.Rules, "Micronaut's annotations are taken to have their defaults")
		if r.Role == Consumer {
			c.preset(autoCommit, "true")
			c.Failure = Choice{Value: Skip,
				Text: "without an errorStrategy, Micronaut skips a record that fails, and the rest of its poll"}
		}
	}
}
