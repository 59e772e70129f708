package spec

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
)

// applyTags gives the zero fields of a struct their `default` and holds the others to their
// `enum`, `min` and `max`. A scenario's loader does the same; this serves a Config written in Go.
// Structs behind pointers are copied first, so the caller's own are left as they were.
func applyTags(v reflect.Value, path string) error {
	for i := range v.NumField() {
		field, tag := v.Field(i), v.Type().Field(i).Tag
		if err := applyTag(field, tag, path+"."+tag.Get("yaml")); err != nil {
			return err
		}
	}
	return nil
}

func applyTag(field reflect.Value, tag reflect.StructTag, path string) error {
	switch {
	case field.Kind() == reflect.Struct:
		return applyTags(field, path)
	case field.IsZero():
		if text, ok := tag.Lookup("default"); ok {
			return parse(field, text, path)
		}
		return nil
	case field.Kind() == reflect.Pointer:
		clone := reflect.New(field.Type().Elem())
		clone.Elem().Set(field.Elem())
		field.Set(clone)
		return applyTag(clone.Elem(), tag, path)
	}
	if _, ok := field.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return parse(field, fmt.Sprint(field.Interface()), path)
	}
	if enum, ok := tag.Lookup("enum"); ok && !slices.Contains(strings.Split(enum, ","), field.String()) {
		return fmt.Errorf("%s: %q is not known: write one of %s", path, field.String(), strings.ReplaceAll(enum, ",", ", "))
	}
	return checkRange(field, tag, path)
}

func checkRange(field reflect.Value, tag reflect.StructTag, path string) error {
	bound := reflect.New(field.Type()).Elem()
	if text, ok := tag.Lookup("min"); ok && parse(bound, text, path) == nil && field.Int() < bound.Int() {
		return fmt.Errorf("%s: %v is too little: write at least %s", path, field, text)
	}
	if text, ok := tag.Lookup("max"); ok && parse(bound, text, path) == nil && field.Int() > bound.Int() {
		return fmt.Errorf("%s: %v is too much: write at most %s", path, field, text)
	}
	return nil
}

func parse(field reflect.Value, text, path string) error {
	var err error
	switch to := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = to.UnmarshalText([]byte(text))
	case *time.Duration:
		*to, err = time.ParseDuration(text)
	case *int:
		*to, err = strconv.Atoi(text)
	case *string:
		*to = text
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// flatten lists the keys of a struct that are set, nested ones as "outer.inner". It leaves
// `config` out.
func flatten(v reflect.Value, prefix string, into map[string]string) {
	for i := range v.NumField() {
		field, key := v.Field(i), v.Type().Field(i).Tag.Get("yaml")
		if field.IsZero() {
			continue
		}
		switch field = reflect.Indirect(field); {
		case key == "config":
		case field.Kind() == reflect.Struct:
			flatten(field, prefix+key+".", into)
		case field.Kind() != reflect.Slice:
			into[prefix+key] = fmt.Sprint(field.Interface())
		}
	}
}

// Settings lists what resolved producers do, by scenario key and Kafka property.
func (p Producers) Settings() map[string]string {
	settings := properties(p.Config, p.Defaults)
	if flatten(reflect.ValueOf(p), "", settings); p.Defaults == Library {
		delete(settings, "partitioner")
	}
	if p.Client.Name() == drivers.KafkaGo { // whatever its defaults are
		settings["enable.idempotence"] = "false"
	}
	if p.Transactions == nil {
		delete(settings, "transaction.timeout.ms")
	}
	return settings
}

// Settings lists what a resolved group does, by scenario key and Kafka property.
func (g Group) Settings() map[string]string {
	settings := properties(g.Config, g.Defaults)
	flatten(reflect.ValueOf(g), "", settings)
	if g.Commit != Auto {
		delete(settings, "auto.commit.interval.ms")
	}
	if g.Processing == Inline {
		delete(settings, "workers")
	}
	if g.SlowPartition != nil {
		settings["slow-partition.partition"] = strconv.Itoa(g.SlowPartition.Partition)
	}
	return settings
}
