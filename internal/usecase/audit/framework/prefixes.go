package framework

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

var (
	// containers are words that may end a prefix, and say nothing of whose it is.
	containers = []string{"properties", "props", "config", "configs", "configuration", "settings", "options"}
	// ambiguous are the deciding names that other software has too.
	ambiguous = []string{acks, "retries", isolation, "partitioner"}
	// unmistakable are names, other than deciding ones, that show a prefix to be a Kafka client's.
	unmistakable = []string{"bootstrap.servers", "metadata.broker.list"}
)

// section holds the client properties under one of a team's own prefixes.
type section struct {
	// words are the prefix's, without any container at its end.
	words []string
	lines layer
	// sample is a line of it, and sampleName the client's name for that.
	sample     *line
	sampleName string
}

// readWithoutFramework reads a client's own file, in which a team may have put a prefix before the names.
func (r *reader) readWithoutFramework() {
	path, _ := filepath.Abs(r.Path) // Without a working directory, the file could not have been read.
	r.OnJVM = strings.Contains(filepath.ToSlash(path), "/src/main/resources/")
	r.readPrefixes(r.lines, true)
	if len(r.Clients) == 0 {
		r.readPlain()
	}
}

// readPlain gives the client every line as it is written.
func (r *reader) readPlain() {
	r.Plain = true
	c := r.newClient("", "", "", r.lines)
	c.anchor = nil
	for _, l := range r.lines {
		c.give(l.Name, l)
	}
}

// readPrefixes finds the clients that a service builds itself, from keys such as kafka.acks or APP_KAFKA_ACKS. If
// alone, no framework has clients in the file, so lines without a prefix count, and so does a prefix that sets nothing
// deciding.
func (r *reader) readPrefixes(lines []*line, alone bool) {
	sections := r.sections(lines)
	unprefixed := sections[""]
	delete(sections, "")
	var chosen []string
	for _, prefix := range slices.Sorted(maps.Keys(sections)) {
		if r.isClient(sections[prefix], sections) {
			chosen = append(chosen, prefix)
		}
	}
	// kafka.acks is only a default for kafka.producer.acks.
	chosen = slices.DeleteFunc(slices.Clone(chosen), func(prefix string) bool {
		return slices.Contains(chosen, prefix+"."+r.Role)
	})
	if len(chosen) == 0 && alone && unprefixed == nil {
		chosen = r.anyKafkaPrefix(sections)
	}
	if len(chosen) == 0 {
		return
	}
	if alone && unprefixed != nil {
		sections[""] = unprefixed
		if r.decides(unprefixed, nil) { // Its client may never see the prefixed lines.
			chosen = append(chosen, "")
		}
	}
	for _, prefix := range r.limited(chosen) {
		r.readPrefix(sections[prefix], sections)
	}
	r.account(filter(lines, func(l *line) bool {
		key := strings.Join(words(l.key), ".")
		return slices.ContainsFunc(chosen, func(prefix string) bool { return strings.HasPrefix(key, prefix+".") })
	}))
}

// sections sorts the lines that end in a client's name by what comes before it, in lower case with dots.
func (r *reader) sections(lines []*line) map[string]*section {
	known := map[string]bool{}
	for _, name := range r.Names.All {
		known[name] = true
	}
	found := map[string]*section{}
	for _, l := range lines {
		all := words(l.key)
		for at := max(len(all)-10, 0); at < len(all); at++ {
			name := strings.Join(all[at:], ".")
			if name == "required.acks" {
				name = acks
			}
			if !known[name] {
				continue
			}
			if at == 0 && name != l.Name { // With no prefix, no code stands between the line and the client.
				break
			}
			prefix := all[:at]
			for len(prefix) > 1 && slices.Contains(containers, prefix[len(prefix)-1]) {
				prefix = prefix[:len(prefix)-1]
			}
			key := strings.Join(prefix, ".")
			if found[key] == nil {
				found[key] = &section{words: prefix, lines: layer{}}
			}
			s := found[key]
			s.lines[name] = l
			if strings.Count(name, ".") >= strings.Count(s.sampleName, ".") {
				s.sample, s.sampleName = l, name
			}
			break
		}
	}
	return found
}

func (s *section) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s.lines[name] != nil })
}

func (s *section) isFor(role string) bool {
	return slices.Contains(s.words, role) || slices.Contains(s.words, role+"s")
}

// decides reports whether a section has a deciding property, other than some.
func (r *reader) decides(s *section, except []string) bool {
	return s.has("request.required.acks") && r.Role == Producer ||
		slices.ContainsFunc(r.Names.Decisive, func(name string) bool {
			return s.has(name) && !slices.Contains(except, name)
		})
}

// isClient reports whether a section configures a client of the role. If that cannot be told, it is a gap.
func (r *reader) isClient(s *section, all map[string]*section) bool {
	prefix := strings.Join(s.words, ".")
	namesKafka := strings.Contains(prefix, "kafka")
	if s.isFor(r.otherRole()) && !s.isFor(r.Role) || slices.Contains(s.words, "admin") ||
		otherBroker.MatchString(prefix) && !namesKafka {
		return false
	}
	if r.decides(s, ambiguous) {
		return true
	}
	parent := all[strings.Join(s.words[:len(s.words)-1], ".")]
	connects := s.has(unmistakable...) || s.isFor(r.Role) && parent != nil && parent.has(unmistakable...)
	last := s.words[len(s.words)-1]
	if r.decides(s, nil) && (connects || namesKafka && (last == "kafka" || last == r.Role)) {
		return true
	}
	l := s.lines[acks]
	if l == nil || r.Role != Producer {
		return false
	}
	if value := r.value(l); !namesKafka && !s.isFor(Producer) && (value == "0" || value == "1") {
		r.gaps = append(r.gaps, Gap{From: l.Property, Loss: true, Order: true,
			Why: "it looks like a producer's property, and nothing shows whether its prefix is a Kafka client's"})
	}
	return namesKafka || s.isFor(Producer)
}

// anyKafkaPrefix returns the prefix under which a file that decides nothing keeps Kafka's settings, if it has one.
func (r *reader) anyKafkaPrefix(sections map[string]*section) (best []string) {
	for _, prefix := range slices.Sorted(maps.Keys(sections)) {
		s := sections[prefix]
		if !strings.Contains(prefix, "kafka") && !s.has(unmistakable...) && !s.isFor(Producer) && !s.isFor(Consumer) ||
			otherBroker.MatchString(prefix) {
			continue
		}
		if s.isFor(r.otherRole()) { // It shows how this role's keys would be spelled.
			s = s.forRole(r.otherRole(), r.Role)
			prefix = strings.Join(s.words, ".")
			if sections[prefix] == nil {
				sections[prefix] = s
			}
		}
		if best == nil || s.isFor(r.Role) {
			best = []string{prefix}
		}
	}
	return best
}

// forRole returns an empty section whose prefix has one role's name for the other's.
func (s *section) forRole(old, role string) *section {
	swap := strings.NewReplacer(old, role, strings.ToUpper(old), strings.ToUpper(role))
	sample := *s.sample
	sample.Name, sample.alias = sample.holder+swap.Replace(sample.variableName()), ""
	return &section{words: words(swap.Replace(strings.Join(s.words, "."))), sample: &sample, sampleName: s.sampleName}
}

// readPrefix makes the client of a section, which inherits from those whose prefixes begin its own.
func (r *reader) readPrefix(s *section, all map[string]*section) {
	prefix := strings.Join(s.words, ".")
	c := r.newClient("", prefix, "", []*line{s.sample})
	c.key = s.key
	if prefix != "" && showable.MatchString(prefix) {
		c.Rules = append(c.Rules, "the service is taken to give its "+r.Role+" the keys under "+prefix+
			", without that prefix")
	}
	for length := range len(s.words) + 1 {
		outer := all[strings.Join(s.words[:length], ".")]
		if outer == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(outer.lines)) {
			if slices.Contains(r.Names.Role, name) {
				c.give(name, outer.lines[name])
			}
		}
	}
}

// key spells a property's name as the section's other keys are spelled.
func (s *section) key(name string) string {
	written := s.sample.variableName()
	start := len(written)
	for start > 0 && uniform(written[start:]) != uniform(s.sampleName) {
		start--
	}
	if uniform(written[start:]) != uniform(s.sampleName) {
		return strings.Join(append(slices.Clone(s.words), name), ".")
	}
	prefix, end := written[:start], written[start:]
	switch {
	case strings.Contains(end, "-"):
		name = strings.ReplaceAll(name, ".", "-")
	case strings.Contains(end, "_"):
		name = strings.ReplaceAll(name, ".", "_")
	case strings.HasSuffix(end, "]"):
		name += "]"
	}
	return prefix + name
}
