package main

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The tests in this file hold Ordeal to the names that its first release showed. The fixtures came
// from that release's --help, schema and run folders.

func TestEachCommandAndFlagOfTheFirstReleaseIsThere(t *testing.T) {
	for line := range strings.Lines(contents(t, "testdata/v1/commands.txt")) {
		words := strings.Fields(line)
		firstFlag := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "--") })
		command, flags := words[:firstFlag:firstFlag], words[firstFlag:]
		help := expect(t, 0, "ordeal "+strings.Join(command, " "), append(command, "--help")...).stdout
		_, listed, _ := strings.Cut(help, "Flags:")
		for _, flag := range flags {
			if !strings.Contains(listed, "  "+flag+" ") {
				t.Errorf("%s lacks %s", command, flag)
			}
		}
	}
}

func TestEachScenarioKeyOfTheFirstReleaseIsInTheSchema(t *testing.T) {
	keys := map[string]bool{}
	schema := decode(t, expect(t, 0, "", "schema").stdout).(map[string]any)
	schemaKeys(schema, schema["definitions"].(map[string]any), "", keys)
	for key := range strings.FieldsSeq(contents(t, "testdata/v1/scenario-keys.txt")) {
		if !keys[key] {
			t.Errorf("the schema lacks %s", key)
		}
	}
}

// schemaKeys adds the path of each property below a node of a JSON Schema, such as "topic.replicas".
func schemaKeys(node any, definitions map[string]any, prefix string, keys map[string]bool) {
	switch node := node.(type) {
	case []any:
		for _, alternative := range node {
			schemaKeys(alternative, definitions, prefix, keys)
		}
	case map[string]any:
		if ref, isRef := node["$ref"].(string); isRef {
			schemaKeys(definitions[filepath.Base(ref)], definitions, prefix, keys)
		}
		properties, _ := node["properties"].(map[string]any)
		for name, property := range properties {
			keys[prefix+name] = true
			schemaKeys(property, definitions, prefix+name+".", keys)
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf", "items", "then"} {
			schemaKeys(node[keyword], definitions, prefix, keys)
		}
	}
}

func TestEachFieldOfAStoredResultIsStillGiven(t *testing.T) {
	stored, _ := filepath.Glob(firstFormat + "/*/result.json")
	if len(stored) == 0 {
		t.Fatal("there is no stored result")
	}
	for _, path := range stored {
		before, now := map[string]bool{}, map[string]bool{}
		fields(decode(t, contents(t, path)), "", before)
		fields(decode(t, expect(t, 1, "", "check", filepath.Dir(path), "--json").stdout), "", now)
		maps.DeleteFunc(before, func(field string, _ bool) bool { return now[field] })
		if len(before) > 0 {
			t.Errorf("the result of %s lacks %v", path, slices.Sorted(maps.Keys(before)))
		}
	}
}

// fields adds the path of each field of a JSON value, such as "faults.firings.proof".
func fields(value any, prefix string, paths map[string]bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			fields(item, prefix, paths)
		}
	case map[string]any:
		for name, field := range value {
			paths[prefix+name] = true
			fields(field, prefix+name+".", paths)
		}
	}
}

func decode(t *testing.T, document string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		t.Fatal(err)
	}
	return value
}
