package framework

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// otherNames gives what people write for a property, by other libraries' names or from memory.
var otherNames = map[string]string{
	"required.acks":           "acks",
	"idempotence":             "enable.idempotence",
	"idempotent":              "enable.idempotence",
	"max.in.flight":           "max.in.flight.requests.per.connection",
	"max.in.flight.requests":  "max.in.flight.requests.per.connection",
	"auto.commit":             "enable.auto.commit",
	"auto.commit.enable":      "enable.auto.commit",
	"auto.commit.enabled":     "enable.auto.commit",
	"auto.commit.offset":      "enable.auto.commit",
	"transaction.id":          "transactional.id",
	"transactional.id.prefix": "transactional.id",
}

// showable matches a key that is surely no secret.
var showable = regexp.MustCompile(`^[%\w.,\[\]"-]{1,200}$`)

// account says what became of the lines that are addressed to the framework. It lists those that a client does not
// use, and warns of those that seem to set a deciding property and that nothing reads.
func (r *reader) account(addressed []*line) {
	if len(r.Clients) == 0 {
		return
	}
	addressed = slices.DeleteFunc(slices.Clone(addressed), r.isForOtherRole)
	for _, c := range r.Clients {
		c.listIgnored(addressed)
		c.describePresets()
	}
	for _, l := range addressed {
		overridden := func(later *line) bool { return later.read && later.key == l.key }
		if l.read || !showable.MatchString(l.Name) || credential.MatchString(l.key) {
			continue
		}
		r.checkMissingSpace(l)
		if name := r.meant(l); name != "" && !slices.ContainsFunc(addressed, overridden) {
			r.warn(l.Property, "it has no effect%s", r.clientNear(l).suggest(name))
		}
	}
}

// keyAndValue matches what YAML takes for one value, because no plain space follows the colon.
var keyAndValue = regexp.MustCompile(`^([A-Za-z][\w.-]*):[^ ]`)

// checkMissingSpace is for a deciding key that has become the value of the key above it. Spring cannot bind that.
func (r *reader) checkMissingSpace(l *line) {
	const why = "it has a value where keys should be; YAML needs a plain space after a colon"
	match := keyAndValue.FindStringSubmatch(l.Value)
	switch {
	case match == nil || l.Form != properties.Unquoted || r.meant(&line{key: match[1]}) == "":
	case l.startsWith("spring."):
		r.fail(l.Errorf(why))
	default:
		r.warn(l.Property, why)
	}
}

// isForOtherRole reports whether a key names the other role, and not this one.
func (r *reader) isForOtherRole(l *line) bool {
	producers, consumers := []string{Producer, "producers", "outgoing"}, []string{Consumer, "consumers", "incoming"}
	consumers = append(consumers, "listener")
	for _, w := range slices.Backward(strings.Split(strings.ToLower(l.key), ".")) {
		if slices.Contains(byRole(r, producers, consumers), w) {
			return false
		}
		if slices.Contains(byRole(r, consumers, producers), w) {
			return true
		}
	}
	return false
}

// meant returns the deciding property that a key's end looks like, or "".
func (r *reader) meant(l *line) string {
	deciding := slices.DeleteFunc(slices.Clone(r.Names.Decisive), func(name string) bool {
		return !slices.Contains(r.Names.Java, name)
	})
	all := words(l.key)
	for start := max(len(all)-6, 0); start < len(all); start++ {
		end := strings.Join(all[start:], ".")
		if slices.Contains(deciding, otherNames[end]) {
			return otherNames[end]
		}
		if name, found := spelling.Typo(end, deciding); found {
			return name
		}
	}
	return ""
}

// clientNear returns the client whose channel a key names, or else the first.
func (r *reader) clientNear(l *line) *Client {
	at := slices.IndexFunc(r.Clients, func(c *Client) bool {
		return c.Channel != "" && strings.Contains(l.key, "."+c.Channel+".")
	})
	return r.Clients[max(at, 0)]
}

func (c *Client) suggest(name string) string {
	if c.key(name) == "" {
		return ""
	}
	return "; did you mean " + spelling.Quote(c.newLine(c.key(name), "").Name) + "?"
}

func (c *Client) listIgnored(addressed []*line) {
	type key struct{ place, name string }
	used := map[key]bool{}
	for _, s := range c.Settings {
		used[key{s.From.Place(), s.From.Name}] = true
	}
	for _, p := range c.Honoured {
		used[key{p.Place(), p.Name}] = true
	}
	for _, g := range c.Gaps {
		used[key{g.From.Place(), g.From.Name}] = true
	}
	for _, l := range addressed {
		if !used[key{l.Place(), l.Name}] {
			c.Ignored = append(c.Ignored, l.Property)
		}
	}
}

// describePresets adds a rule for the deciding properties that the framework has set.
func (c *Client) describePresets() {
	var set []string
	for _, name := range c.r.Names.Decisive {
		if p, has := c.setting(name); has && p.Line == 0 {
			if name != transactionalID {
				name += "=" + p.Value
			}
			set = append(set, name)
		}
	}
	if len(set) > 0 {
		c.Rules = append(c.Rules, c.Name+" gives its "+c.r.Role+" "+strings.Join(set, ", "))
	}
}

// filter returns the lines for which keep is true.
func filter(lines []*line, keep func(*line) bool) []*line {
	return slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return !keep(l) })
}
