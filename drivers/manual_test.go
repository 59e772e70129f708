package drivers

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the manual's tables from the manifests")

const manualPage = "../docs/clients.md"

func TestTheManualsTablesAreThoseOfTheManifests(t *testing.T) {
	page, err := os.ReadFile(manualPage)
	if err != nil {
		t.Fatal(err)
	}
	want := string(page)
	for _, rows := range [][]string{lacksTable(), settingsTable()} {
		table := regexp.MustCompile(regexp.QuoteMeta(rows[0]) + `\n(\|.*\n)*`)
		if !table.MatchString(want) {
			t.Fatalf("the page has no table headed %s", rows[0])
		}
		want = table.ReplaceAllLiteralString(want, strings.Join(rows, "\n")+"\n")
	}
	if *update {
		write(t, manualPage, want, 0o644)
	} else if want != string(page) {
		t.Errorf("%s is stale; run go test ./drivers -run Manual -update", manualPage)
	}
}

func driven() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return name == BuiltIn })
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// lacksTable gives an older version a row for what it lacks beyond the next newer one.
func lacksTable() []string {
	rows := []string{row("Library", "Versions", "Lacks"), "|---|---|---|"}
	for _, name := range driven() {
		l := libraries()[name]
		newer := lacks(l.current)
		rows = append(rows, row("`"+name+"`", "From "+l.current.Oldest, strings.Join(newer, ", ")))
		for _, older := range l.older {
			more := without(lacks(older.manifest), newer)
			newer = lacks(older.manifest)
			if len(more) > 0 {
				rows = append(rows, row("", "Before "+older.before, "Also "+strings.Join(more, ", ")))
			}
		}
	}
	return rows
}

func lacks(m Manifest) (absent []string) {
	add := func(lacking bool, text string) {
		if lacking {
			absent = append(absent, text)
		}
	}
	add(m.Producer.Lacks(Idempotence), "idempotence")
	add(m.Producer.Lacks(Transactions), "transactions")
	add(m.Producer.ReordersRetries, "retries in order without idempotence")
	add(m.Producer.OneBatchPerPartition, "several batches of a partition in flight")
	add(!m.Consumer.Has(Output), "`output`")
	add(!m.Consumer.Has(TransactionalCommit), "`commit: transactional`")
	add(!m.Consumer.Has(Seek), "`rewind`")
	add(!m.Consumer.Has(ShareGroup), "share groups")
	add(m.Consumer.Lacks(StaticMembership), "`membership: static`")
	for _, name := range without(assignors, m.Consumer.Assignors) {
		add(name == "consumer", "`group.protocol=consumer`")
		add(name != "consumer", "the `"+name+"` assignor")
	}
	for _, name := range without(partitioners, m.Producer.Partitioners) {
		absent = append(absent, "the `"+name+"` partitioner")
	}
	return append(absent, without(codecs, m.Codecs)...)
}

func settingsTable() []string {
	header := row("Library", "Its producer has no", "Its consumer has no", "Runs only with")
	rows := []string{header, "|---|---|---|---|"}
	missing := func(s Support) string {
		var names []string
		for _, name := range without(s.Missing, []string{Idempotence, Transactions, StaticMembership}) {
			names = append(names, "`"+name+"`")
		}
		return strings.Join(names, ", ")
	}
	for _, name := range driven() {
		m := libraries()[name].current
		limits := describeLimits("producer", m.Producer.Limits)
		limits = append(limits, describeLimits("consumer", m.Consumer.Limits)...)
		rows = append(rows,
			row("`"+name+"`", missing(m.Producer.Support), missing(m.Consumer.Support), strings.Join(limits, "; ")))
	}
	return rows
}

func describeLimits(role string, limits []Limit) (texts []string) {
	for _, l := range limits {
		text := fmt.Sprintf("a %s's `%s`", role, l.Property)
		if l.Min == l.Max {
			text += " = `" + l.Min + "`"
		} else {
			for _, bound := range [][2]string{{" ≥ ", l.Min}, {" ≤ ", l.Max}} {
				if bound[1] != "" {
					text += bound[0] + "`" + bound[1] + "`"
				}
			}
		}
		text += map[string]string{Idempotence: " if idempotent", Transactions: " in transactions"}[l.When]
		texts = append(texts, text)
	}
	return texts
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}
