package library

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/ordeal-harness/ordeal/drivers"
)

//go:generate go test -tags long -run TestTablesAreTheLibrariesOwn -timeout 30m -update

//go:embed tables/*.tsv
var tableFiles embed.FS

// Dialect is a set of property names. Each is named after the client whose names they are.
type Dialect string

// The dialects.
const (
	Java       Dialect = "java"
	Librdkafka Dialect = "librdkafka"
)

// Other returns the other dialect.
func (d Dialect) Other() Dialect {
	if d == Java {
		return Librdkafka
	}
	return Java
}

// The kinds of value.
const (
	boolKind  = "bool"
	intKind   = "int"
	floatKind = "float"
	// exactKind is one of some words, and wordKind is the same in any letter case.
	exactKind = "exact"
	wordKind  = "word"
	// textKind is all else, such as an address, a class or a password.
	textKind = "text"
)

// topicScope begins the names of librdkafka's properties of topics, since some have the name of a global one.
const topicScope = "topic/"

// definition is a row of a table.
type definition struct {
	// since and until are the first and last minor versions for which it holds. An empty one is no bound.
	since, until string
	// roles has a p if the property has a meaning to a producer, and a c if to a consumer.
	roles      string
	name, kind string
	byDefault  string
	// valid is LOW..HIGH for a number, or the words with commas between.
	valid string
	// aliasOf is the name under which the library keeps the value, if that is another.
	aliasOf string
}

func (d definition) isFor(role drivers.Role) bool { return strings.Contains(d.roles, string(role[:1])) }

func (d definition) holdsIn(version string) bool {
	minor := semver.MajorMinor("v" + version)
	return (d.since == "" || semver.Compare("v"+d.since, minor) <= 0) &&
		(d.until == "" || semver.Compare(minor, "v"+d.until) <= 0)
}

// tables holds each dialect's rows, in the order of their names.
var tables = sync.OnceValue(func() map[Dialect][]definition {
	all := map[Dialect][]definition{}
	for _, d := range []Dialect{Java, Librdkafka} {
		text, _ := tableFiles.ReadFile("tables/" + string(d) + ".tsv") // It is embedded.
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			var f [8]string
			copy(f[:], strings.Split(strings.TrimSpace(line), "\t"))
			all[d] = append(all[d], definition{
				name: f[0], roles: f[1], kind: f[2], byDefault: f[3], valid: f[4], aliasOf: f[5],
				since: f[6], until: f[7],
			})
		}
	}
	return all
})

// Names lists, in order, the properties that have a meaning to a role in some version.
func (d Dialect) Names(role drivers.Role) []string { return names()[d][role] }

// Has reports whether a property is among Names.
func (d Dialect) Has(role drivers.Role, name string) bool {
	_, found := slices.BinarySearch(d.Names(role), name)
	return found
}

var names = sync.OnceValue(func() map[Dialect]map[drivers.Role][]string {
	all := map[Dialect]map[drivers.Role][]string{Java: {}, Librdkafka: {}}
	for d, rows := range tables() {
		for _, role := range []drivers.Role{drivers.AsProducer, drivers.AsConsumer} {
			var list []string
			for _, row := range rows {
				if row.isFor(role) {
					list = append(list, strings.TrimPrefix(row.name, topicScope))
				}
			}
			slices.Sort(list)
			all[d][role] = slices.Clip(slices.Compact(list))
		}
	}
	return all
})
