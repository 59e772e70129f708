package spec

import (
	"fmt"
	"maps"
	"reflect"
	"strconv"

	"github.com/go-viper/mapstructure/v2"
)

// Settings lists what resolved producers do, by scenario key and Kafka property.
func (p Producers) Settings() map[string]string {
	settings := properties(p.Config, p.Defaults)
	maps.Copy(settings, valuesByKey(p))
	if p.Defaults == Library {
		delete(settings, "partitioner")
	}
	p.addManifestSettings(settings)
	if p.Transactions == nil {
		delete(settings, "transaction.timeout.ms")
	}
	return settings
}

// Settings lists what a resolved group does, by scenario key and Kafka property.
func (g Group) Settings() map[string]string {
	settings := properties(g.Config, g.Defaults)
	maps.Copy(settings, valuesByKey(g))
	g.addManifestSettings(settings)
	if g.Commit != Auto {
		delete(settings, "auto.commit.interval.ms")
	}
	if g.Processing == Inline {
		delete(settings, "workers")
	}
	if g.SlowPartition != nil { // partition 0 would look absent
		settings["slow-partition.partition"] = strconv.Itoa(g.SlowPartition.Partition)
	}
	return settings
}

// valuesByKey lists the keys of a section that are set, nested ones as "outer.inner". It leaves out lists and
// `config`.
func valuesByKey(section any) map[string]string {
	var fields map[string]any
	// Neither call can fail for a struct and a pointer to a map.
	decoder, _ := mapstructure.NewDecoder(&mapstructure.DecoderConfig{TagName: "yaml", Result: &fields})
	_ = decoder.Decode(section)
	delete(fields, "config")

	values := map[string]string{}
	addValues(values, "", fields)
	return values
}

func addValues(values map[string]string, prefix string, fields map[string]any) {
	for key, field := range fields {
		value := reflect.ValueOf(field)
		if inner, nested := field.(map[string]any); nested {
			addValues(values, prefix+key+".", inner)
		} else if !value.IsZero() && value.Kind() != reflect.Slice {
			values[prefix+key] = fmt.Sprint(reflect.Indirect(value).Interface())
		}
	}
}
