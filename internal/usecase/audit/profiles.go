package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// bare is a key as Spring's relaxed binding sees it.
func bare(p properties.Property) string { return strings.ToLower(marks.Replace(p.Name)) }

func profilesIn(list string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
}

// activeProfiles adds to those that are given the ones that the file includes, and their groups' members.
func activeProfiles(all []properties.Property, given string) []string {
	active := profilesIn(cmp.Or(given, "default"))
	for _, p := range all {
		if strings.HasPrefix(bare(p), "springprofilesinclude") {
			active = append(active, profilesIn(p.Value)...)
		}
	}
	for i := 0; i < len(active); i++ {
		for _, p := range all {
			if group, _, _ := strings.Cut(bare(p), "["); group == "springprofilesgroup"+marks.Replace(active[i]) {
				active = append(active, slices.DeleteFunc(profilesIn(p.Value), func(name string) bool { return slices.Contains(active, name) })...)
			}
		}
	}
	return active
}

// inProfile returns the properties of the documents that apply under a profile. Without one, it is an
// error that a profile changes Kafka's settings, since any of them may be the one that is deployed.
func inProfile(all []properties.Property, profile string) (kept []properties.Property, err error) {
	const otherCondition = "!"
	activation, active, found := map[int]string{}, activeProfiles(all, profile), false
	applies := func(on string) bool {
		return slices.ContainsFunc(profilesIn(on), func(name string) bool { return slices.Contains(active, name) })
	}
	for _, p := range all {
		if name := bare(p); strings.HasPrefix(name, "springconfigactivateonprofile") || name == "springprofiles" {
			activation[p.Document], found = activation[p.Document]+" "+p.Value, found || applies(p.Value)
		} else if strings.HasPrefix(name, "springconfigactivate") {
			activation[p.Document] += otherCondition
		}
	}
	for _, p := range all {
		switch on := strings.TrimSpace(activation[p.Document]); {
		case on == "":
		case !matters(p):
			continue
		case strings.ContainsAny(on, "!&|"):
			return nil, p.Errorf("its document has a profile expression or a cloud platform, which Ordeal does not work out; audit a file with the settings that are deployed")
		case profile == "":
			return nil, p.Errorf("it is set for the profile %s only; give --profile with the one that is deployed, or --profile default", nearest.Quote(on))
		case !applies(on):
			continue
		}
		kept = append(kept, p)
	}
	if len(activation) > 0 && !found && !strings.EqualFold(cmp.Or(profile, "default"), "default") {
		return nil, all[0].Errorf("no document of this file is for the profile %s; --profile default takes none", nearest.Quote(profile))
	}
	return kept, nil
}

// matters says whether a key of Spring's may change a verdict.
func matters(p properties.Property) bool {
	if !springRoot.MatchString(p.Name) {
		return bringsMore(p)
	}
	return slices.ContainsFunc([]string{producer, consumer}, func(role string) bool {
		name, _, err := fromSpring(p, role)
		return err != nil || slices.Contains(decisive[role], name) || opaque[name].why != "" || name == "ack-mode"
	})
}

// bringsMore says whether a property gives Spring settings that are not lines of this file.
func bringsMore(p properties.Property) bool {
	name := bare(p)
	return strings.HasPrefix(name, "springconfigimport") || name == "springapplicationjson" || strings.Contains(strings.ToLower(p.Value), "-dspring.kafka.")
}

// profileFiles returns, as properties, the files beside this one that Spring would lay over it.
func profileFiles(path string, all []properties.Property, profile string) (files []properties.Property) {
	for _, p := range all {
		if bare(p) == "springprofilesactive" {
			profile = cmp.Or(profile, p.Value)
		}
	}
	for _, name := range activeProfiles(all, profile) {
		for _, ending := range []string{".yml", ".yaml", ".properties"} {
			beside := strings.TrimSuffix(path, filepath.Ext(path)) + "-" + name + ending
			if _, err := os.Stat(beside); err == nil {
				files = append(files, properties.Property{Name: filepath.Base(beside)})
			}
		}
	}
	return files
}
