package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// sorted returns a copy of a client's file in which each line is known or ignored, as a library has it. It warns of
// those that have no effect, and look as if they had one.
func (m *model) sorted(f file, l library.Library, unknown []string) *file {
	f.known = map[string]properties.Property{}
	f.ignored, f.warnings = slices.Clone(f.client.Ignored), slices.Clone(f.source.Warnings)
	ignore := func(p properties.Property, why string) {
		f.ignored = append(f.ignored, p)
		if why != "" && p.Line > 0 {
			f.warnings = append(f.warnings, p.Errorf("it has no effect: %s", why).Error())
		}
	}
	var kept []string
	for _, s := range f.given {
		setting := l.Setting(s.Name)
		switch {
		case !f.reaches(l, s.Name):
			ignore(s.From, "")
			kept = append(kept, displayName(s.From))
		case setting == "" || slices.Contains(unknown, s.Name):
			ignore(s.From, m.whyIdle(&f, l, s.Name))
		case s.Name == legacyAutoCommit:
			ignore(s.From, "only the legacy consumer reads it; "+didYouMean(autoCommit))
		default:
			if old, found := f.known[setting]; found {
				ignore(old, overridden(old, s.From, f.source.Plain && slices.Contains(decisive[f.role], setting)))
			}
			f.known[setting] = s.From
		}
	}
	if len(kept) > 0 && l.Dialect == library.Librdkafka && l.ReadsProperties() {
		m.rule("librdkafka refuses a name that it does not know, so the service is taken to keep these from it: %s",
			strings.Join(kept, ", "))
	}
	return &f
}

// legacyAutoCommit is the name that librdkafka's legacy consumer has, and that Kafka's had before 0.9.
const legacyAutoCommit = "auto.commit.enable"

func didYouMean(name string) string { return fmt.Sprintf("did you mean %q?", name) }

func overridden(old, by properties.Property, matters bool) string {
	if !matters || old.Value == by.Value {
		return ""
	}
	return fmt.Sprintf("line %d sets it again", by.Line)
}

// whyIdle says why a name of Kafka's has no meaning to a client. It returns "" where nobody would expect one.
func (m *model) whyIdle(f *file, l library.Library, name string) string {
	other := otherRole[f.role]
	switch {
	case slices.Contains(decisive[other], name) && m.producer.path != m.consumer.path && f.source.Plain:
		return fmt.Sprintf("it is a %s's property, and this is the %s's file", other, f.role)
	case slices.Contains(decisive[topic], name):
		return "it is a topic's setting, which --topic takes"
	case l.Dialect.Has(l.Role, name):
		return fmt.Sprintf("%s does not have it, though other versions do", l)
	case l.Dialect.Has(drivers.Role(other), name) && m.producer.path == m.consumer.path:
		return ""
	}
	return f.correction(l, name)
}

// counterparts gives, for a name that only one dialect has, the other's for the same job.
var counterparts = map[string]string{
	partitioner: partitionerClass, partitionerClass: partitioner, ignoreKeys: partitioner,
	legacyAutoCommit: autoCommit, offsetStore: autoCommit, "metadata.broker.list": "bootstrap.servers",
	"sasl.mechanisms": "sasl.mechanism", "sasl.username": "sasl.jaas.config", "sasl.password": "sasl.jaas.config",
	"sasl.jaas.config":  "sasl.username",
	"fetch.wait.max.ms": "fetch.max.wait.ms", "fetch.max.wait.ms": "fetch.wait.max.ms",
}

// correction says what was probably meant by a name that the library does not have, or returns "".
func (f *file) correction(l library.Library, name string) string {
	if meant := f.meant[name]; meant != "" {
		if strings.EqualFold(meant, name) {
			return "names are case-sensitive; " + didYouMean(meant)
		}
		return "no client has this name; " + didYouMean(meant)
	}
	theirs := l.Dialect.Other()
	if !theirs.Has(l.Role, name) {
		return ""
	}
	why := fmt.Sprintf("only %s has this name", drivers.Client(theirs).Manifest().Title)
	if ours := cmp.Or(counterparts[name], library.Of(defaultClient(theirs), l.Role, "").Setting(name)); l.Takes(ours) {
		why += "; " + didYouMean(ours)
	}
	return why
}
