package nemesis

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

// These tests hold every kind in the list, and so a new one, to the contract in kind.go.

func TestEveryKindIsDescribed(t *testing.T) {
	if len(actionsByName()) != len(actions()) {
		t.Error("two kinds have the same name")
	}
	for _, action := range actions() {
		k := action.kind()
		if k.name == "" || k.summary == "" {
			t.Errorf("%T needs a name and a summary", action)
		}
		keys := slices.Sorted(slices.Values(ownKeysOf(action)))
		if described := slices.Sorted(maps.Keys(k.keys)); !slices.Equal(keys, described) {
			t.Errorf("%s has the keys %v, and describes %v", k.name, keys, described)
		}
	}
}

func TestEveryKeyHasOneNameInScenariosAndPlans(t *testing.T) {
	taken := []string{"left_out", "times", "draw", "mix"}
	for field := range reflect.TypeFor[Fault]().Fields() {
		taken = append(taken, field.Tag.Get("yaml"))
	}
	for _, action := range actions() {
		for field := range reflect.TypeOf(action).Fields() {
			key := field.Tag.Get("yaml")
			if !field.IsExported() || field.Tag.Get("json") != key+",omitempty" {
				t.Errorf(`%T.%s must be exported, with json:"%s,omitempty"`, action, field.Name, key)
			}
			if slices.Contains(taken, key) {
				t.Errorf("%T.%s needs a yaml key that no fault or plan uses yet", action, field.Name)
			}
		}
	}
}

func TestWhatAKindDeclaresIsConsistent(t *testing.T) {
	for _, action := range actions() {
		k := newFault(action).withDefaults().kind()
		losesData := slices.Contains(k.evidence, history.LosesUnflushed) ||
			slices.Contains(k.evidence, history.WipesDisk)
		varies := k.varyInMix != nil || k.varyInHunt != nil
		for problem, found := range map[string]bool{
			"has a default for a duration that it does not take": k.noDuration && k.duration > 0,
			"has an unknown role as its target":                  k.target != "" && !slices.Contains(roles(), k.target),
			"loses a disk and fails no node":                     k.hunt.LosesDisk && !k.hunt.FailsNode,
			"must tell both the checker and a hunt of lost data": losesData != k.hunt.LosesDisk,
			"needs both programs and withPrograms":               (k.programs == nil) != (k.withPrograms == nil),
			"would run programs from a mix, without consent":     k.mixable && k.programs != nil,
			"is varied but never drawn":                          varies && !k.mixable,
		} {
			if found {
				t.Errorf("%s %s", k.name, problem)
			}
		}
	}
}

func TestAMixDrawsEveryMixableKindThatApplies(t *testing.T) {
	setup := defaultSetup
	setup.Cluster.Brokers = 4
	faults, err := DrawMix(setup, docker, 1)
	if err != nil {
		t.Fatal(err)
	}
	if len(faults) != len(mixableKinds()) {
		t.Errorf("%d of %d kinds were drawn", len(faults), len(mixableKinds()))
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, f := range faults {
		if err := Validate([]Fault{f, f.Vary(setup, rng)}, setup); err != nil {
			t.Errorf("%s: %v", f.Kind, err)
		}
	}
}

// A stored run and a new one must be judged alike.
func TestTheCheckerIsToldWhatItAssumesOfVersion1(t *testing.T) {
	for name, want := range history.FromVersion1(history.Header{}).FaultKinds {
		plan := Plan{Faults: []Planned{{Schedule: Schedule{Mix: []Fault{{Kind: name}}}}}}
		if got := plan.Kinds()[name]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestMapProgramsLeavesTheOriginalAlone(t *testing.T) {
	f := newFault(command{Run: []string{"a"}})
	mapped := f.MapPrograms(func([]string) []string { return []string{"b"} })
	if got := fmt.Sprint(f.Programs(), mapped.Programs()); got != "[{[a] []}] [{[b] []}]" {
		t.Error(got)
	}
}
