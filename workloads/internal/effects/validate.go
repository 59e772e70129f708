package effects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/expression"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const maxEntries = 16

// Validate returns the first mistake in an application's `effects` and `codec`, as a *keyerr.Error below the
// application's section.
func Validate(a spec.Application) error {
	entries := entriesOf(a)
	switch {
	case len(a.Codec) > 0 && a.Codec[0] == "":
		return keyerr.Errorf("codec", "there is nothing to run: give a program and its arguments")
	case len(entries) == 0 || len(entries) > maxEntries:
		return keyerr.Errorf("effects", "it has %d entries: write 1 to %d, such as {topic: %q}, or leave it out",
			len(entries), maxEntries, outputPlaceholder)
	}
	for i, e := range entries {
		if err := validateEntry(e, entries[:i]); err != nil {
			return keyerr.Under(fmt.Sprint("effects.", i), err)
		}
		if e.Source[topicKey] == inputPlaceholder && a.Drive == nil {
			return keyerr.Errorf(fmt.Sprint("effects.", i, ".", topicKey),
				"each input would count as its own effect: name another that the application writes")
		}
	}
	if !slices.ContainsFunc(entries, func(e spec.Effect) bool { return !e.Instead }) {
		return keyerr.Errorf("effects.0.instead", "no input is owed anywhere else: add the effect that this replaces")
	}
	return nil
}

// ValidateClaim is Validate for what depends on the claim's delivery guarantee.
func ValidateClaim(a spec.Application, delivery string) error {
	for i, e := range a.Effects {
		if (e.State == history.StateSum || e.State == history.StateCount) && delivery != history.ExactlyOnce {
			return keyerr.Errorf(fmt.Sprintf("effects.%d.state", i), "under %s a %s has no one right value: "+
				"claim `delivery: %s`", delivery, e.State, history.ExactlyOnce)
		}
	}
	return nil
}

func validateEntry(e spec.Effect, earlier []spec.Effect) error {
	keysOf := func(of []kind) (keys []string) {
		for _, k := range of {
			keys = append(keys, k.key)
		}
		return keys
	}
	named := kindsOf(e)
	switch {
	case len(named) == 0:
		return fmt.Errorf("it has no source: give one of %s", strings.Join(keysOf(kinds()), ", "))
	case len(named) > 1:
		return keyerr.Errorf(named[1].key, "an effect has one source, and this has %s: write an entry for each",
			strings.Join(keysOf(named), " and "))
	case e.Database != "" && e.Source[sqlKey] == "":
		return keyerr.Errorf("database", "it goes with sql: leave it out")
	}
	_, err := compile(e)
	return cmp.Or(named[0].validate(e, earlier), validateKeys(e, named[0]), err)
}

// validateKeys refuses a key that would do nothing.
func validateKeys(e spec.Effect, k kind) error {
	const byKey = "with state, effects are compared by key and not by input: leave this out, or write another entry"
	state := e.State != ""
	for _, rule := range []struct {
		broken       bool
		key, message string
	}{
		{state && e.ID != "", "id", byKey},
		{state && e.Check != "", "check", byKey},
		{state && e.Instead, "instead", byKey},
		{state && e.IdempotencyKey != "", "idempotency-key", byKey},
		{state && e.Value == "", "state", "it needs value, such as `value: output.total`"},
		{state && e.Key == "" && !k.keyed, "state", "it needs key, such as `key: output.account`"},
		{!state && e.Key != "", "key", "it goes with state: add `state: sum`, `count` or `last`"},
		{!state && e.Value != "", "value", "it goes with state: add `state: sum`, `count` or `last`"},
	} {
		if rule.broken {
			return keyerr.Under(rule.key, errors.New(rule.message))
		}
	}
	return nil
}

// expressions are an entry's. One that it lacks is nil.
type expressions struct {
	id, idempotencyKey, key, value *expression.Expression[expression.OfOutput]
	when                           *expression.Expression[expression.OfInput]
	check                          *expression.Expression[expression.OfBoth]
}

func compile(e spec.Effect) (x expressions, first error) {
	note := func(key string, err error) { first = cmp.Or(first, keyerr.Under(key, err)) }
	ofOutput := func(key, text string) *expression.Expression[expression.OfOutput] {
		compiled, err := expression.Compile[expression.OfOutput](text)
		note(key, err)
		return compiled
	}
	x.id = ofOutput("id", e.ID)
	x.idempotencyKey = ofOutput("idempotency-key", e.IdempotencyKey)
	x.key = ofOutput("key", e.Key)
	x.value = ofOutput("value", e.Value)
	var err error
	x.when, err = expression.CompileCondition[expression.OfInput](e.When)
	note("when", err)
	x.check, err = expression.CompileCondition[expression.OfBoth](e.Check)
	note("check", err)
	return x, first
}
