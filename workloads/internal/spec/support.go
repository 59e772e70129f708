package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// fitToClient gives each property the value that the library will run with, or zero if it has no
// such setting. A scenario that asked for another value is refused: see Unsupported.
func (p *Producers) fitToClient() {
	library := p.Client.Manifest().Producer
	idempotent := *p.Config.Idempotence && !library.Lacks(drivers.Idempotence)
	features := map[string]bool{drivers.Idempotence: idempotent, drivers.Transactions: p.Transactions != nil}
	fieldsOf(&p.Config).fit(library.Support, features)
	p.Config.Idempotence = &idempotent
}

// fitToClient is that of Producers, for a group.
func (g *Group) fitToClient() {
	c := &g.Config
	library := g.Client.Manifest().Consumer
	fieldsOf(c).fit(library.Support, nil)
	// A rebalance waits for max.poll.interval.ms. Only a library without it has a separate time-out.
	if library.Lacks("max.poll.interval.ms") {
		c.RebalanceTimeout = cmp.Or(c.RebalanceTimeout, defaultPollInterval)
	} else {
		c.RebalanceTimeout = 0
	}
}

// configFields holds the fields of a ProducerConfig or a ConsumerConfig by property.
type configFields map[string]reflect.Value

func fieldsOf(config any) configFields {
	fields := configFields{}
	for field, value := range reflect.ValueOf(config).Elem().Fields() {
		fields[field.Tag.Get("yaml")] = value
	}
	return fields
}

func (f configFields) fit(support drivers.Support, features map[string]bool) {
	for _, limit := range support.Limits {
		value, set := f.number(limit.Property)
		if !set || limit.When != "" && !features[limit.When] {
			continue
		}
		if least, bounded := f.number(limit.Min); bounded {
			value = max(value, least)
		}
		if most, bounded := f.number(limit.Max); bounded {
			value = min(value, most)
		}
		f.setNumber(limit.Property, value)
	}
	for _, property := range support.Missing {
		if field, found := f[property]; found {
			field.SetZero()
		}
	}
}

// number reads a literal, or the value of a property that is set.
func (f configFields) number(text string) (int, bool) {
	if field, found := f[text]; found && !field.IsZero() {
		return int(reflect.Indirect(field).Int()), true
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// setNumber replaces a pointer, since what it points to belongs to the caller of Resolve.
func (f configFields) setNumber(property string, n int) {
	if field := f[property]; field.Kind() == reflect.Pointer {
		field.Set(reflect.ValueOf(&n))
	} else {
		field.SetInt(int64(n))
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
		asked, effective := &askedGroups[i], &effectiveGroups[i]
		found = append(found, compareConfigs(path, asked.Client, &groups[i].Config, &asked.Config, &effective.Config)...)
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
func Unsupported(p Producers, groups []Group) error {
	if found := findUnsupported(&p, groups); len(found) > 0 {
		return found[0].err
	}
	return nil
}

// DropUnsupported clears each property that Unsupported would name.
func DropUnsupported(p *Producers, groups []Group) {
	for _, property := range findUnsupported(p, groups) {
		property.given.SetZero()
	}
}
