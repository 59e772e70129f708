package framework

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// Sources holds the keys below spring.kafka that Boot can be asked about, with their placeholders filled in. A later
// source overrides an earlier. It has no credential, address or class.
type Sources []Source

// Source is one document of a file, or its variables.
type Source struct {
	Variables bool `json:"variables"`
	// Keys holds pairs of a name and a value.
	Keys [][2]string `json:"keys"`
}

// Bound is what Spring Boot has made of some Sources.
type Bound struct {
	// Producer and Consumer hold the properties of a KafkaTemplate's client and of a listener's.
	Producer map[string]string `json:"producer"`
	Consumer map[string]string `json:"consumer"`
	AckMode  string            `json:"ackMode"`
	// Transactional says that a listener's container has a transaction manager.
	Transactional bool `json:"transactional"`
	// BadKey is a key whose value does not bind. Refusal is any other reason not to start, in Spring's words.
	BadKey  string `json:"badKey"`
	Refusal string `json:"refusal"`
}

// withheld matches, without separators, the keys and properties that Boot is not asked about. The tables read those.
var withheld = regexp.MustCompile(`ssl|sasl|jaas|security|password|secret|token|auth|bootstrap|providers|` +
	`serializer|class|reporters|strategy|groupid|clientid|kafkastreams|kafkaadmin`)

func (r *reader) sources(boot tree) Sources {
	all := Sources{}
	for _, document := range documents(boot.lines()) {
		source := Source{Variables: document[0].variable, Keys: [][2]string{}}
		for _, l := range document {
			if withheld.MatchString(uniform(l.key)) || unresolved(r.value(l)) {
				continue
			}
			name := l.variableName()
			if l.Form == properties.List {
				name += "[0]"
			}
			source.Keys = append(source.Keys, [2]string{name, r.value(l)})
		}
		all = append(all, source)
	}
	return all
}

// adopt puts Boot's own answer in place of the tables', if there is one.
func (c *Client) adopt(b *Bound, boot tree) {
	if b == nil {
		return
	}
	given := byRole(c.r, b.Producer, b.Consumer)
	if b.BadKey != "" {
		p := properties.Property{Name: b.BadKey, File: c.r.Path}
		if l := boot.get(strings.TrimPrefix(b.BadKey, "spring.kafka.")); l != nil {
			p = l.Property
		}
		c.r.fail(p.Errorf("%s cannot bind its value, and would not start", c.Name))
	} else if b.Refusal != "" && (c.r.Role == Consumer || len(given) == 0) {
		c.r.fail(fmt.Errorf("%s: %s would not start: %s", c.r.Path, c.Name, b.Refusal))
	}
	for _, name := range c.r.Names.Java {
		p, has := c.setting(name)
		value, bound := given[name]
		if withheld.MatchString(uniform(name)) || unresolved(p.Value) || has == bound && p.Value == value ||
			name == idempotence && unresolved(c.value(transactionalID)) {
			continue
		}
		c.Settings = slices.DeleteFunc(c.Settings, func(s Setting) bool { return s.Name == name })
		if bound && has {
			c.Settings = append(c.Settings, Setting{name, withValue(p, value)})
		} else if bound {
			c.preset(name, value)
		}
	}
}
