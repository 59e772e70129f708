package library

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
)

// definitionsOf asks a library for its rows, which have no versions yet.
func definitionsOf(t *testing.T, i *protocol.Inspector, d Dialect) []definition {
	rolesOf := map[definition]string{}
	for _, role := range roles {
		described, err := i.Define(role)
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range described {
			var fields [5]string
			copy(fields[:], strings.Split(text, "\t"))
			if d == Java {
				rolesOf[javaDefinition(name, fields)] += string(role[:1])
			} else {
				rolesOf[librdkafkaDefinition(name, fields)] = strings.ToLower(strings.ReplaceAll(fields[3], "*", "pc"))
			}
		}
	}
	var rows []definition
	for row, roles := range rolesOf {
		row.roles = roles
		if row.kind == textKind && row.name != Assignors && row.name != PartitionerClass &&
			!slices.Contains(checkedTexts, row.name) || reachesOut.MatchString(row.name) {
			row.kind, row.byDefault, row.valid = textKind, "", "" // Its value is never read.
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, byName)
	return rows
}

func byName(a, b definition) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.since, b.since), cmp.Compare(a.roles, b.roles))
}

var (
	javaRange = regexp.MustCompile(`^\[(-?\d+),\.\.\.,?(\d*)\]`)
	javaWords = regexp.MustCompile(`^(\(case insensitive\) )?\[(.*?)(, by_duration.*)?\]$`)
	javaTypes = map[string][2]string{
		"SHORT": {"-32768", "32767"}, "INT": {"-2147483648", "2147483647"},
		"LONG": {"-9223372036854775808", "9223372036854775807"},
	}
)

func javaDefinition(name string, fields [5]string) definition {
	d := definition{name: name, kind: textKind, byDefault: fields[1]}
	if bounds, isNumber := javaTypes[fields[0]]; isNumber {
		if m := javaRange.FindStringSubmatch(fields[2]); m != nil {
			bounds = [2]string{m[1], cmp.Or(m[2], bounds[1])}
		}
		d.kind, d.valid = intKind, bounds[0]+".."+bounds[1]
	} else if fields[0] == "BOOLEAN" {
		d.kind = boolKind
	} else if m := javaWords.FindStringSubmatch(fields[2]); m != nil && fields[0] == "STRING" {
		d.kind, d.valid = exactKind, strings.Join(slices.Sorted(strings.SplitSeq(m[2], ", ")), ",")
		if m[1] != "" {
			d.kind = wordKind
		}
	}
	return d
}

func librdkafkaDefinition(name string, fields [5]string) definition {
	kinds := map[string]string{"boolean": boolKind, "integer": intKind, "float": floatKind, "enum value": wordKind}
	d := definition{name: name, kind: cmp.Or(kinds[fields[0]], textKind), aliasOf: fields[4]}
	if d.aliasOf == "" {
		d.byDefault = fields[1]
	}
	if d.aliasOf == "" && d.kind != boolKind {
		d.valid = strings.ReplaceAll(fields[2], " ", "")
	}
	return d
}

// checkTable compares the table's rows for a version with the library's own.
func checkTable(t *testing.T, i *protocol.Inspector, client drivers.Client) {
	dialect := Dialect(client.Name())
	var rows []definition
	for _, row := range tables()[dialect] {
		if row.holdsIn(client.Version()) {
			row.since, row.until = "", ""
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, byName)
	if !slices.Equal(rows, definitionsOf(t, i, dialect)) {
		t.Errorf("the table differs from %s; run go generate ./internal/usecase/audit/library", client)
	}
}
