package describe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

const durationPattern = `^(0|([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h))+)$`

type object = map[string]any

// Schema returns a JSON Schema (draft 7) for the struct t. A field of the kind Any holds a part of
// the same file, with the top-level keys overlaid and with nothing required.
func Schema(title string, t *shape.Type, overlaid []string) []byte {
	w := schemaWriter{definitions: object{}}
	root := w.section(t, "")
	properties := root["properties"].(object)
	for _, f := range t.Fields {
		if f.Type.Kind != shape.Any {
			continue
		}
		part := object{}
		for _, key := range overlaid {
			part[key] = object{"$ref": "#/properties/" + key}
		}
		properties[f.Key] = closedObject(part)
		properties[f.Key].(object)["description"] = f.Doc
	}
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = title
	root["type"] = "object"
	root["definitions"] = w.definitions
	if r := requirements(t); r != nil {
		root["allOf"] = []any{r}
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(root); err != nil {
		panic(fmt.Sprintf("a scenario key's tags are not JSON: %v", err))
	}
	return out.Bytes()
}

type schemaWriter struct{ definitions object }

// value admits null everywhere, which is an absent key or, in an overlay, a removed one.
func (w schemaWriter) value(t *shape.Type, path string) object {
	switch t.Kind {
	case shape.Struct:
		return w.section(t, path)
	case shape.List:
		w.definitions[path] = w.value(t.Item, path)
		one := object{"$ref": "#/definitions/" + path}
		list := object{"type": "array", "items": one}
		bound(list, "maxItems", t.Max)
		// Unlike anyOf, this lets an editor say what is wrong inside an item.
		return object{"if": object{"type": "array"}, "then": list, "else": one}
	case shape.Map:
		o := object{"type": []string{"object", "null"}, "additionalProperties": w.value(t.Item, path+".value")}
		if len(t.Words) > 0 {
			o["propertyNames"] = object{"enum": t.Words}
		}
		return o
	case shape.Bool:
		return object{"type": []string{"boolean", "null"}}
	case shape.Int, shape.Float:
		o := object{"type": []string{"number", "null"}}
		if t.Kind == shape.Int {
			o["type"] = []string{"integer", "null"}
		}
		bound(o, "minimum", t.Min)
		bound(o, "maximum", t.Max)
		return o
	case shape.Duration:
		pattern := durationPattern
		if t.Signed() {
			pattern = "^-?" + pattern[1:]
		}
		return object{"type": []string{"string", "null"}, "pattern": pattern}
	default:
		if len(t.Words) == 0 {
			return object{"type": []string{"string", "number", "boolean", "null"}}
		}
		return object{"enum": spellings(t.Words)}
	}
}

func (w schemaWriter) section(t *shape.Type, path string) object {
	properties := w.properties(t, path)
	o := closedObject(properties)
	if t.Union != nil {
		o["allOf"] = w.variants(t.Union, path, properties)
	}
	return o
}

func (w schemaWriter) properties(t *shape.Type, path string) object {
	properties := object{}
	for _, f := range t.Fields {
		o := w.value(f.Type, shape.Join(path, f.Key))
		o["description"] = f.Doc
		var value any
		if yaml.Unmarshal([]byte(f.Default), &value) == nil && value != nil {
			o["default"] = value
		}
		properties[f.Key] = o
	}
	return properties
}

// variants returns a condition for each variant, which allows its keys alone. It also adds every variant's keys to
// shared, where editors look for completions, with a description but no constraint.
func (w schemaWriter) variants(u *shape.Union, path string, shared object) []any {
	var conditions []any
	descriptions := map[string][]string{}
	for _, v := range u.Variants {
		conditions = append(conditions, object{
			"if": object{"properties": object{u.Selector: object{"const": v.Name}}, "required": []string{u.Selector}},
			"then": object{
				"description":   v.Doc,
				"propertyNames": object{"enum": append([]string{u.Selector}, v.Keys...)},
				"properties":    w.properties(v.Type, shape.Join(path, v.Name)),
			},
		})
		for _, f := range v.Type.Fields {
			descriptions[f.Key] = append(descriptions[f.Key], v.Name+": "+f.Doc)
		}
	}
	for key, texts := range descriptions {
		shared[key] = object{"description": strings.Join(texts, "\n")}
	}
	return conditions
}

func closedObject(properties object) object {
	return object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
}

// requirements stands apart from the keys' own schemas, so that an overlay can share those.
// It is nil if nothing in t is required.
func requirements(t *shape.Type) object {
	properties := object{}
	var required []string
	for _, f := range t.One().Fields {
		inner := requirements(f.Type)
		if f.Required {
			required = append(required, f.Key)
			empty := object{"not": object{"enum": []any{nil, object{}, []any{}}}}
			if inner != nil {
				empty["allOf"] = []any{inner}
			}
			inner = empty
		}
		if inner != nil {
			properties[f.Key] = inner
		}
	}
	if len(properties) == 0 {
		return nil
	}
	o := object{"properties": properties}
	if required != nil {
		o["required"] = required
	}
	if t.Kind == shape.List {
		o["items"] = requirements(t.Item)
	}
	return o
}

// spellings adds what YAML makes of a word without quotes: acks may be 1 as well as "1".
func spellings(words []string) (all []any) {
	for _, word := range words {
		all = append(all, word)
		if n, err := strconv.Atoi(word); err == nil {
			all = append(all, n)
		} else if word == "true" || word == "false" {
			all = append(all, word == "true")
		}
	}
	return append(all, nil)
}

func bound(o object, keyword, tag string) {
	if f, err := strconv.ParseFloat(tag, 64); err == nil {
		o[keyword] = f
	}
}
