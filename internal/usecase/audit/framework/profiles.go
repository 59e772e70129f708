package framework

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// notDeployed are the profiles that are taken to be for a developer's machine, unless they are asked for.
var notDeployed = []string{"dev", "development", "local", "test"}

// applySpringProfiles leaves in r.lines those that Spring would use, from the file and those that go with it.
func (r *reader) applySpringProfiles() {
	named, f := r.lines, findSpringFamily(r.Path)
	r.lines = r.withImports(r.loadAll(f.base, named), nil)
	active, known := r.activeProfiles(f)
	lines := r.loadAll(f.base, named)
	for _, profile := range active {
		lines = append(lines, r.loadAll(f.byProfile[profile], named)...)
	}
	for _, document := range documents(lines) {
		for _, condition := range conditions(document) {
			known = append(known, profileName.FindAllString(r.condition(condition, document), -1)...)
		}
	}
	r.lines = r.withImports(lines, active)
	known = append(known, f.among(active)...)
	r.noteProfiles(active, append(known, f.profiles...))
	r.noteEmbeddedSettings()
	for _, l := range lines {
		if l.Repeated {
			r.fail(fmt.Errorf("%s: a YAML key here repeats an earlier one of its mapping, so %s would not start",
				l.Place(), SpringBoot))
		}
	}
}

// withImports returns the documents that apply, each followed by what it imports. With no active profile, they are
// those that have no condition.
func (r *reader) withImports(lines []*line, active []string) (kept []*line) {
	var seen []string
	for pending := documents(lines); len(pending) > 0; {
		document := pending[0]
		pending = pending[1:]
		if !r.applies(document, active) {
			continue
		}
		kept = append(kept, document...)
		paths := slices.DeleteFunc(r.imported(document), func(path string) bool {
			return slices.Contains(seen, path) || len(seen) > maxFiles || path == r.Path
		})
		seen = append(seen, paths...)
		pending = append(documents(r.loadAll(paths, nil)), pending...)
	}
	return kept
}

// conditions returns the lines that say when a document applies. A cloud platform counts as a profile.
func conditions(document []*line) []*line {
	spring := newTree(document).below("spring")
	lines := spring.below("config.activate").lines()
	if l := spring.get("profiles"); l != nil && l.Value != "" { // Boot before 2.4 has this.
		lines = append(lines, l)
	}
	return lines
}

// condition returns one in lower case. Its placeholders may refer to its own document.
func (r *reader) condition(l *line, document []*line) string {
	if !unresolved(l.Value) {
		return strings.ToLower(l.Value)
	}
	within := *r
	within.lines = slices.Concat(r.lines, document)
	return strings.ToLower(within.value(l))
}

func (r *reader) applies(document []*line, active []string) bool {
	holds := map[bool]bool{} // by whether the condition is on the platform
	for _, l := range conditions(document) {
		onPlatform := strings.Contains(uniform(l.key), "cloudplatform")
		holds[onPlatform] = holds[onPlatform] || l.Value == ""
		for _, expression := range splitList(r.condition(l, document)) {
			matches, valid := matchProfiles(expression, active)
			if !valid {
				r.fail(l.Errorf("it is not a profile expression, such as `prod & !eu`"))
			}
			holds[onPlatform] = holds[onPlatform] || matches && active != nil
		}
	}
	for _, held := range holds {
		if !held {
			return false
		}
	}
	return true
}

// activeProfiles returns them in Spring's order, in which a later one wins, and the others that the file names.
func (r *reader) activeProfiles(f family) (active, known []string) {
	profiles := newTree(r.lines).below("spring.profiles")
	list := func(key string) (names []string) {
		for _, document := range documents(profiles.below(key).lines()) {
			if key != "include" { // Only that list adds to an earlier document's.
				names = nil
			}
			for _, l := range document {
				// Maven fills in a value such as @profile@.
				if value := r.value(l); !unresolved(value) && !strings.HasPrefix(value, "@") {
					names = append(names, splitList(strings.ToLower(value))...)
				}
			}
		}
		return names
	}
	chosen := splitList(strings.ToLower(r.Profile))
	if len(chosen) == 0 && f.own == "" {
		chosen = list("active")
		r.NamesProfile = len(chosen) > 0
	}
	if f.own != "" {
		chosen = appendNew(chosen, f.own)
	}
	pending := append(list("include"), chosen...)
	if len(pending) == 0 {
		pending = splitList(cmp.Or(strings.Join(list("default"), ","), "default"))
	}
	for len(pending) > 0 {
		name := pending[0]
		pending = pending[1:]
		if !slices.Contains(active, name) {
			active = append(active, name)
			pending = append(list("group."+name), pending...)
		}
	}
	for _, n := range profiles.below("group") {
		if len(n.path) > 0 {
			known = append(known, strings.ToLower(n.path[0].written))
		}
	}
	if f.own != "" {
		r.Profile = cmp.Or(r.Profile, f.own)
	}
	return active, known
}

// noteProfiles checks the requested profiles against those that the file knows, or else lists the others.
func (r *reader) noteProfiles(active, known []string) {
	if r.Profile == "" {
		for _, name := range known {
			if !slices.Contains(active, name) && !slices.Contains(notDeployed, name) {
				r.OtherProfiles = appendNew(r.OtherProfiles, name)
			}
		}
		r.OtherProfiles = r.limited(r.OtherProfiles)
		if len(known) > 0 {
			r.rule("%s is read with the profile %s (--profile)", r.Path, spelling.Quote(strings.Join(active, ",")))
		}
		return
	}
	for _, name := range splitList(strings.ToLower(r.Profile)) {
		if meant, found := spelling.Nearest(name, known); found && !slices.Contains(known, name) && name != "default" {
			r.fail(fmt.Errorf("%s has nothing for the profile %s; did you mean %q? --profile default takes none",
				r.Path, spelling.Quote(name), meant))
		}
	}
	isKnown := func(name string) bool { return slices.Contains(known, name) || name == "default" }
	if len(known) > 0 && !slices.ContainsFunc(active, isKnown) {
		r.Warnings = append(r.Warnings,
			fmt.Sprintf("%s: nothing in it is for the profile %s", r.Path, spelling.Quote(r.Profile)))
	}
}

var (
	profileName  = regexp.MustCompile(`[^\s()&|!,]+`)
	profileToken = regexp.MustCompile(`[()&|!]|[^\s()&|!]+`)
)

// matchProfiles works out an expression of names, !, &, | and parentheses. As in Spring, & and | do not mix without
// parentheses.
func matchProfiles(expression string, active []string) (matches, valid bool) {
	p := profileParser{tokens: profileToken.FindAllString(expression, -1), active: active}
	p.invalid = len(p.tokens) > 1000
	matches = p.expression()
	return matches, !p.invalid && len(p.tokens) == 0
}

type profileParser struct {
	tokens, active []string
	invalid        bool
}

func (p *profileParser) take(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *profileParser) expression() bool {
	value := p.operand()
	if p.take("&") {
		for more := true; more; more = p.take("&") {
			value = p.operand() && value
		}
		return value
	}
	for p.take("|") {
		value = p.operand() || value
	}
	return value
}

func (p *profileParser) operand() bool {
	switch {
	case p.invalid || len(p.tokens) == 0 || strings.Contains(")&|", p.tokens[0]):
		p.invalid = true
		return false
	case p.take("!"):
		return !p.operand()
	case p.take("("):
		value := p.expression()
		p.invalid = p.invalid || !p.take(")")
		return value
	}
	name := p.tokens[0]
	p.tokens = p.tokens[1:]
	return slices.Contains(p.active, name)
}
