package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// fitToClient gives each property the value that the library will run with, or zero if it has no
// such setting. A scenario that asked for another value is refused: see Unsupported.
func (p *Producers) fitToClient() {
	asked := valuesByKey(p.Config)
	if p.Transactions != nil {
		asked[drivers.Transactions] = "true"
	}
	fieldsOf(&p.Config).update(asked, p.Client.Manifest().Producer.Fit(asked))
}

// fitToClient is that of Producers, for a group.
func (g *Group) fitToClient() {
	c := &g.Config
	library := g.Client.Manifest().Consumer
	asked := valuesByKey(*c)
	fieldsOf(c).update(asked, library.Fit(asked))
	// A rebalance waits for max.poll.interval.ms. Only a library without it has a separate time-out.
	if library.Lacks("max.poll.interval.ms") {
		c.RebalanceTimeout = cmp.Or(c.RebalanceTimeout, defaultPollInterval)
	} else {
		c.RebalanceTimeout = 0
	}
}

// configFields holds the fields of a section, such as a ProducerConfig, by key.
type configFields map[string]reflect.Value

func fieldsOf(config any) configFields {
	fields := configFields{}
	for field, value := range reflect.ValueOf(config).Elem().Fields() {
		fields[field.Tag.Get("yaml")] = value
	}
	return fields
}

// update sets the fields whose value differs between two lists of properties. Only a number or
// idempotence can differ. A pointer is replaced, since what it points to belongs to Resolve's caller.
func (f configFields) update(before, after map[string]string) {
	for property, field := range f {
		value := after[property]
		number, _ := strconv.Atoi(value)
		switch {
		case value == before[property]:
		case value == "":
			field.SetZero()
		case property == drivers.Idempotence:
			field.Set(reflect.ValueOf(new(value == "true")))
		case field.Kind() == reflect.Pointer:
			field.Set(reflect.ValueOf(&number))
		default:
			field.SetInt(int64(number))
		}
	}
}

// unsupported is a property that a scenario gives and its client would not run with.
type unsupported struct {
	// given is the field that holds it.
	given reflect.Value
	err   error
}

// findUnsupported takes sections as they were written.
func findUnsupported(p *Producers, groups []Group) []unsupported {
	asked, askedGroups, err := withDefaults(*p, groups)
	if err != nil {
		return nil
	}
	effective, effectiveGroups, _ := Resolve(*p, groups)
	found := compareConfigs("producers", asked.Client, &p.Config, &asked.Config, &effective.Config)
	for i := range groups {
		path := fmt.Sprintf("consumers.%d", i)
		g := &askedGroups[i]
		more := compareConfigs(path, g.Client, &groups[i].Config, &g.Config, &effectiveGroups[i].Config)
		found = append(found, more...)
	}
	return found
}

// compareConfigs takes pointers to one config: as written, with Ordeal's defaults, and fitted to its client.
func compareConfigs(path string, client drivers.Client, written, asked, effective any) (found []unsupported) {
	wanted, fitted := fieldsOf(asked), fieldsOf(effective)
	for field, given := range reflect.ValueOf(written).Elem().Fields() {
		property := field.Tag.Get("yaml")
		want, got := wanted[property], fitted[property]
		if given.IsZero() || reflect.DeepEqual(want.Interface(), got.Interface()) {
			continue
		}
		// The scenario's loader fills in a tag's default, so that value is no sign that it was asked for.
		if field.Tag.Get("default") == fmt.Sprint(want) {
			continue
		}
		why := "has no such setting"
		if !got.IsZero() {
			why = fmt.Sprintf("would run with %v, not %v", reflect.Indirect(got), reflect.Indirect(want))
		}
		err := keyerr.Errorf(path+".config."+property, "the %s client %s: leave it out, or choose another client",
			cmp.Or(client.Name(), drivers.BuiltIn), why)
		found = append(found, unsupported{given, err})
	}
	return found
}

// Unsupported names the first property of these sections, as they were written, that its client
// would ignore or change. It returns nil if there is none.
func (l ProducerList) Unsupported(groups []Group) (err error) {
	entries, _ := l.share()
	for i, p := range entries {
		err = cmp.Or(err, l.Blame(i, firstUnsupported(p, groups)))
	}
	return err
}

func firstUnsupported(p Producers, groups []Group) error {
	if found := findUnsupported(&p, groups); len(found) > 0 {
		return found[0].err
	}
	for _, g := range groups {
		if p.DeletePercent > 0 && g.Input == "" && g.Client.Driven() {
			return keyerr.Errorf("producers.delete-percent",
				"only the built-in client can tell which tombstone it has read")
		}
	}
	return checkCodec(p, groups)
}

// checkCodec refuses a compression.type that the producers cannot write, or that a group of theirs cannot read.
func checkCodec(p Producers, groups []Group) error {
	codec := cmp.Or(p.Config.Compression, "none")
	clients := []drivers.Client{p.Client}
	for _, g := range groups {
		if g.Input == "" {
			clients = append(clients, g.Client)
		}
	}
	for _, client := range clients {
		if codecs := client.Manifest().Codecs; !slices.Contains(codecs, codec) {
			return keyerr.Errorf("producers.config.compression.type", "%s has only %s",
				client.Name(), strings.Join(codecs, " "))
		}
	}
	return nil
}

// DropUnsupported clears each property that Unsupported would name.
func (l ProducerList) DropUnsupported(groups []Group) {
	entries, _ := l.share()
	for i := range l {
		for _, property := range findUnsupported(&entries[i], groups) {
			property.given.SetZero()
		}
		l[i].Config = entries[i].Config
	}
}
