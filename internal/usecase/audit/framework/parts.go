package framework

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A part is the share of a file that one program gets, or that is about one topic. No part overrides another.
type part struct {
	// name is that of its service, container or resource.
	name  string
	lines []*line
	gaps  []Gap
}

var (
	composeService = regexp.MustCompile(`^services\.(.+?)\.(?:environment\.|env_file\b)`)
	container      = regexp.MustCompile(`^(.*[cC]ontainers\[\d+\]\.)env(?:From\[\d+\])?\.`)
	envFrom        = regexp.MustCompile(`envFrom\[\d+\]\.(prefix|configMapRef\.name|secretRef\.name)$`)
	envFile        = regexp.MustCompile(`\.env_file(\[\d+\](\.path)?)?$`)
	// brokerKey matches the variables that only a broker's image takes.
	brokerKey = regexp.MustCompile(`^kafka\.(cfg\.)?(process\.roles|(node|broker)\.id|(advertised\.)?listeners|` +
		`zookeeper\.connect)$`)
)

// parts returns none for a file that is all one program's.
func (r *reader) parts() []part {
	var all []part
	switch {
	case r.Role != Producer && r.Role != Consumer:
		all = r.topics()
	case slices.ContainsFunc(r.lines, func(l *line) bool { return composeService.MatchString(l.Name) }):
		all = r.composeServices()
	case slices.ContainsFunc(r.lines, func(l *line) bool { return l.Name == "kind" }):
		all = r.resources()
	default:
		all = r.environments()
	}
	return slices.DeleteFunc(all, func(p part) bool {
		return slices.ContainsFunc(p.lines, func(l *line) bool { return l.variable && brokerKey.MatchString(l.key) })
	})
}

// groupBy sorts lines by a name, in the order of each name's first line. It leaves out those with an empty one.
func groupBy(lines []*line, nameOf func(*line) string) (groups []part) {
	at := map[string]int{}
	for _, l := range lines {
		name := nameOf(l)
		if _, seen := at[name]; !seen && name != "" {
			at[name] = len(groups)
			groups = append(groups, part{name: name})
		}
		if name != "" {
			groups[at[name]].lines = append(groups[at[name]].lines, l)
		}
	}
	return groups
}

func byDocument(l *line) string { return fmt.Sprintf("document-%d", l.Document+1) }

// byMatch names a line by the first group of a pattern.
func byMatch(pattern *regexp.Regexp) func(*line) string {
	return func(l *line) string {
		if match := pattern.FindStringSubmatch(l.Name); match != nil {
			return match[1]
		}
		return ""
	}
}

// line returns nil if the part has none of that name.
func (p part) line(name string) *line {
	if at := slices.IndexFunc(p.lines, func(l *line) bool { return l.Name == name }); at >= 0 {
		return p.lines[at]
	}
	return nil
}

func (p part) value(name string) string { return from(p.line(name)).Value }

func (p part) variables() []*line { return filter(p.lines, func(l *line) bool { return l.variable }) }

// resourceDocuments returns each YAML document, by the name of its resource if it has one.
func (r *reader) resourceDocuments() []part {
	all := groupBy(r.lines, byDocument)
	for i, p := range all {
		all[i].name = cmp.Or(p.value("metadata.name"), p.name)
	}
	return all
}

func (r *reader) topics() []part {
	all := slices.DeleteFunc(r.resourceDocuments(), func(p part) bool {
		return cmp.Or(p.value("kind"), "KafkaTopic") != "KafkaTopic"
	})
	if len(all) == 1 && len(all[0].lines) == len(r.lines) {
		return nil
	}
	return all
}

// environments is for a file such as a Helm chart's values, which may hold the variables of several programs.
func (r *reader) environments() []part {
	all := groupBy(r.lines, func(l *line) string { return strings.TrimSuffix(l.holder, ".") })
	if len(all) == 0 {
		return nil
	}
	return append(all, part{lines: filter(r.lines, func(l *line) bool { return l.holder == "" })})
}

func (r *reader) composeServices() []part {
	compose := &reader{Request: r.Request}
	if path := filepath.Join(filepath.Dir(r.Path), ".env"); isFile(path) {
		compose.lines = r.load(path)
	}
	services := groupBy(r.lines, byMatch(composeService))
	for i, s := range services {
		services[i].lines = nil
		for _, l := range filter(s.lines, func(l *line) bool { return !l.variable && envFile.MatchString(l.Name) }) {
			for _, name := range splitList(l.Value) {
				if path := filepath.Join(filepath.Dir(r.Path), name); isFile(path) {
					services[i].lines = append(services[i].lines, r.loadAll([]string{path}, nil)...)
				} else {
					services[i].gaps = append(services[i].gaps, unreadSettings(l))
				}
			}
		}
		services[i].lines = append(services[i].lines, s.variables()...)
		for _, l := range services[i].lines {
			l.filledBy = compose
		}
	}
	return services
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// resources returns a part for each container of a Kubernetes manifest, and for each resource that none of them uses.
func (r *reader) resources() (all []part) {
	configMaps, used := map[string]part{}, map[string]bool{}
	documents := r.resourceDocuments()
	for _, d := range documents {
		if d.value("kind") == "ConfigMap" {
			configMaps[d.name] = d
		}
	}
	for _, d := range documents {
		containers := groupBy(d.lines, byMatch(container))
		for _, c := range containers {
			p := r.container(c, configMaps, used)
			p.name = d.name
			if len(containers) > 1 {
				p.name += "/" + d.value(c.name+"name")
			}
			all = append(all, p)
		}
	}
	return append(all, slices.DeleteFunc(documents, func(d part) bool {
		if d.value("kind") == "ConfigMap" {
			return used[d.name]
		}
		return !isConnect(d.lines)
	})...)
}

// container lays a container's own variables over those of its ConfigMaps, and adds those to used.
func (r *reader) container(c part, configMaps map[string]part, used map[string]bool) (p part) {
	for _, l := range c.lines {
		source, found := configMaps[l.Value]
		switch kind := byMatch(envFrom)(l); {
		case kind == "secretRef.name":
			r.rule("the Secrets of %s are taken to hold only credentials and addresses", r.Path)
		case kind == "configMapRef.name" && found:
			p.lines, used[l.Value] = append(p.lines, source.variables()...), true
		case kind != "":
			p.gaps = append(p.gaps, unreadSettings(l))
		}
	}
	for _, l := range c.variables() {
		name, reference, refers := strings.Cut(l.variableName(), ".valueFrom.")
		if !refers {
			p.lines = append(p.lines, l)
		} else if strings.HasSuffix(reference, ".key") || strings.HasSuffix(reference, ".fieldPath") {
			source := configMaps[c.value(l.holder+name+".valueFrom.configMapKeyRef.name")]
			referred := line{Property: l.Property, key: variableKey(name), variable: true, holder: l.holder}
			referred.Name, referred.Value = l.holder+name, "${"+name+"}"
			if entry := source.line("data." + l.Value); entry != nil {
				referred.Property, referred.holder = entry.Property, "data."
				referred.alias = name
			}
			p.lines = append(p.lines, &referred)
		}
	}
	return p
}

// readParts reads each part as a file of its own, and reports whether any has clients of Kafka's.
func (r *reader) readParts(parts []part) (found bool) {
	if len(parts) > maxClients {
		r.fail(fmt.Errorf("%s has more than %d services or topics, the limit", r.Path, maxClients))
		return true
	}
	var readers []*reader
	for _, p := range parts {
		own := r.readPart(p)
		if own.err != nil || !own.Plain || r.Role != Producer && r.Role != Consumer || own.seemsToDecide() {
			own.partName = p.name
			readers = append(readers, own)
		} else if len(p.lines) == 0 || !hasKey(p.lines, "kafka") { // All of its settings may be elsewhere.
			r.gaps = append(r.gaps, p.gaps...)
		}
	}
	r.Plain = len(readers) > 0
	for _, own := range readers {
		for _, c := range own.Clients {
			if len(readers) > 1 {
				c.Channel = strings.Trim(own.partName+"/"+c.Channel, "/")
			}
		}
		r.include(own)
	}
	return len(readers) > 0
}

// readPart works on copies of the lines, which two parts may share.
func (r *reader) readPart(p part) *reader {
	own := &reader{Request: r.Request, gaps: slices.Clone(p.gaps)}
	for _, l := range p.lines {
		own.lines = append(own.lines, new(*l))
	}
	own.read()
	return own
}

// seemsToDecide reports whether some line has a deciding name that only a client of Kafka's has.
func (r *reader) seemsToDecide() bool {
	return slices.ContainsFunc(r.lines, func(l *line) bool {
		return slices.Contains(r.Names.Decisive, l.key) && l.key != "retries"
	})
}

func (r *reader) include(own *reader) {
	r.fail(own.err)
	r.Clients = append(r.Clients, own.Clients...)
	r.Plain, r.OnJVM, r.NamesProfile = r.Plain && own.Plain, r.OnJVM || own.OnJVM, r.NamesProfile || own.NamesProfile
	r.Warnings = appendNew(r.Warnings, own.Warnings...)
	r.Rules = appendNew(r.Rules, own.Rules...)
	r.OtherProfiles = appendNew(r.OtherProfiles, own.OtherProfiles...)
}
