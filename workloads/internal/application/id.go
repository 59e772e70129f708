package application

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// aroundID finds what the template puts around an id, as in "order-{{id}}".
var aroundID = regexp.MustCompile(`"([^"{}:,]*)\{\{id\}\}([^"{}:,]*)"`)

// idReader returns a function that finds the id of an output's input.
func idReader(a spec.Application, secrets *secret.Set) func(*kgo.Record) (uint64, error) {
	steps := strings.FieldsFunc(strings.TrimPrefix(a.IDPath, "$"), func(r rune) bool { return strings.ContainsRune(".[]", r) })
	around := append(aroundID.FindAllStringSubmatch(a.Record, -1), []string{"", "", ""})
	return func(r *kgo.Record) (uint64, error) {
		text, err := inHeader(r, a.IDHeader)
		if a.IDHeader == "" {
			if text, err = atPath(r.Value, steps); err != nil {
				err = fmt.Errorf("%s has nothing at %s: %w", nearest.Quote(secrets.Mask(string(r.Value))), a.IDPath, err)
			}
		}
		if err != nil {
			return 0, err
		}
		for _, match := range around {
			// A program that has only floating-point numbers may write 7.0.
			digits := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(text, match[1]), match[2]), ".0")
			if id, err := strconv.ParseUint(digits, 10, 63); err == nil {
				return id, nil
			}
		}
		return 0, fmt.Errorf("%s is not an id that inputs have", nearest.Quote(secrets.Mask(text)))
	}
}

func inHeader(r *kgo.Record, name string) (string, error) {
	for _, h := range slices.Backward(r.Headers) {
		if h.Key == name {
			return string(h.Value), nil
		}
	}
	return "", fmt.Errorf("it has no header %q", name)
}

func atPath(value []byte, steps []string) (string, error) {
	var node any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if err := decoder.Decode(&node); err != nil {
		return "", errors.New("it is not JSON")
	}
	for _, step := range steps {
		index, err := strconv.Atoi(step)
		if list, isList := node.([]any); isList && err == nil && index >= 0 && index < len(list) {
			node = list[index]
		} else if object, _ := node.(map[string]any); object[step] != nil {
			node = object[step]
		} else {
			return "", fmt.Errorf("%q is missing", step)
		}
	}
	return fmt.Sprint(node), nil
}
