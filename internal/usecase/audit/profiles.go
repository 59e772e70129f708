package audit

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// relaxed returns a property's name as Spring's relaxed binding sees it.
func relaxed(p properties.Property) string { return strings.ToLower(separators.Replace(p.Name)) }

func splitProfiles(list string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
}

// activeProfiles adds to those that are given the ones that the file includes, and their groups' members.
func activeProfiles(all []properties.Property, given string) []string {
	active := splitProfiles(cmp.Or(given, "default"))
	for _, p := range all {
		if strings.HasPrefix(relaxed(p), "springprofilesinclude") {
			active = append(active, splitProfiles(p.Value)...)
		}
	}
	isActive := func(name string) bool { return slices.Contains(active, name) }
	for i := 0; i < len(active); i++ { // A group's members may be groups.
		for _, p := range all {
			group, _, _ := strings.Cut(relaxed(p), "[")
			if group == "springprofilesgroup"+separators.Replace(active[i]) {
				active = append(active, slices.DeleteFunc(splitProfiles(p.Value), isActive)...)
			}
		}
	}
	return active
}

// activation says when one document of a file applies.
type activation struct {
	// profiles lists those of which one must be active, as the file has them.
	profiles string
	// unsupported says that it has an expression, or a condition other than a profile.
	unsupported bool
}

// activations returns those of the documents that have one.
func activations(all []properties.Property) map[int]activation {
	byDocument := map[int]activation{}
	for _, p := range all {
		a := byDocument[p.Document]
		switch name := relaxed(p); {
		case strings.HasPrefix(name, "springconfigactivateonprofile"), name == "springprofiles":
			a.profiles = strings.TrimSpace(a.profiles + " " + p.Value)
			a.unsupported = a.unsupported || strings.ContainsAny(p.Value, "!&|")
		case strings.HasPrefix(name, "springconfigactivate"):
			a.unsupported = true
		default:
			continue
		}
		byDocument[p.Document] = a
	}
	return byDocument
}

// inProfile returns the properties of the documents that apply under a profile. If none is given, it is an error
// that a profile changes Kafka's settings, since any of them may be the one that is deployed.
func inProfile(all []properties.Property, profile string) (kept []properties.Property, err error) {
	documents := activations(all)
	active := activeProfiles(all, profile)
	applies := func(a activation) bool {
		return slices.ContainsFunc(splitProfiles(a.profiles), func(name string) bool {
			return slices.Contains(active, name)
		})
	}
	for _, p := range all {
		switch a := documents[p.Document]; {
		case a == activation{}:
		case !mayChangeVerdict(p):
			continue
		case a.unsupported:
			return nil, p.Errorf("its document has a profile expression or a cloud platform, " +
				"which Ordeal does not work out; audit a file with the settings that are deployed")
		case profile == "":
			return nil, p.Errorf("it is set for the profile %s only; "+
				"give --profile with the one that is deployed, or --profile default", spelling.Quote(a.profiles))
		case !applies(a):
			continue
		}
		kept = append(kept, p)
	}
	isDefault := profile == "" || strings.EqualFold(profile, "default")
	if len(documents) > 0 && !isDefault && !slices.ContainsFunc(slices.Collect(maps.Values(documents)), applies) {
		return nil, all[0].Errorf("no document of this file is for the profile %s; --profile default takes none",
			spelling.Quote(profile))
	}
	return kept, nil
}

func mayChangeVerdict(p properties.Property) bool {
	if !isSpringKafka(p) {
		return isImport(p)
	}
	return slices.ContainsFunc([]string{producer, consumer}, func(role string) bool {
		name, _, err := fromSpring(p, role)
		return err != nil || slices.Contains(decisive[role], name) || neverModelled[name].why != "" || name == ackMode
	})
}

// isImport reports whether a property gives Spring settings that are not lines of this file.
func isImport(p properties.Property) bool {
	name := relaxed(p)
	return strings.HasPrefix(name, "springconfigimport") || name == "springapplicationjson" ||
		strings.Contains(strings.ToLower(p.Value), "-dspring.kafka.")
}

// imports returns all that Spring would lay over a file: the active profiles' own files beside it, each as a property
// with only a name, and the properties that import more.
func imports(path string, all []properties.Property, profile string) (found []properties.Property) {
	for _, p := range all {
		if relaxed(p) == "springprofilesactive" {
			profile = cmp.Or(profile, p.Value)
		}
	}
	for _, name := range activeProfiles(all, profile) {
		for _, ending := range []string{".yml", ".yaml", ".properties"} {
			beside := strings.TrimSuffix(path, filepath.Ext(path)) + "-" + name + ending
			if _, err := os.Stat(beside); err == nil {
				found = append(found, properties.Property{Name: filepath.Base(beside)})
			}
		}
	}
	for _, p := range all {
		if isImport(p) {
			found = append(found, p)
		}
	}
	return found
}
