package framework

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxFiles ends imports that refer to each other.
const maxFiles = 50

// endings are those of configuration files, and a later one overrides an earlier.
var endings = []string{".yaml", ".yml", ".properties"}

// family is a file and the ones beside it that a framework reads with it, such as application-prod.yml.
type family struct {
	// base are the paths of those for every profile.
	base []string
	// byProfile has the paths of the others, by their profile in lower case.
	byProfile map[string][]string
	// profiles lists those of them that are surely profiles.
	profiles []string
	// own is the profile of the file that was named, if it has one.
	own string
}

func findFamily(path string) family {
	dir, name := filepath.Split(path)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	f := family{byProfile: map[string][]string{}}
	if profile, has := strings.CutPrefix(stem, "application-"); has {
		stem, f.own = "application", strings.ToLower(profile)
	}
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // A folder that cannot be listed shows no other file.
	for _, ending := range endings {
		for _, entry := range entries {
			other, has := strings.CutSuffix(entry.Name(), ending)
			profile, ofProfile := strings.CutPrefix(other, stem+"-")
			switch {
			case !has || entry.IsDir():
			case ofProfile:
				profile = strings.ToLower(profile)
				f.byProfile[profile] = append(f.byProfile[profile], dir+entry.Name())
				if stem == "application" { // Beside a file of any other name, it may as well be a copy.
					f.profiles = appendNew(f.profiles, profile)
				}
			case entry.Name() == name, other == "application" && stem == other:
				f.base = append(f.base, dir+entry.Name())
			}
		}
	}
	if !slices.Contains(f.base, path) && !slices.Contains(f.byProfile[f.own], path) {
		f.base = append(f.base, path)
	}
	return f
}

// findSpringFamily adds the files of a folder config/, which override those above it.
func findSpringFamily(path string) family {
	dir, name := filepath.Split(path)
	f := findFamily(path)
	if f.own == "" && strings.TrimSuffix(name, filepath.Ext(name)) != "application" {
		return f
	}
	if absolute, _ := filepath.Abs(dir); filepath.Base(absolute) == "config" {
		return applicationFiles(filepath.Join(dir, "..")).under(f)
	}
	return f.under(applicationFiles(filepath.Join(dir, "config")))
}

func applicationFiles(dir string) family {
	f := findFamily(filepath.Join(dir, "application.properties"))
	f.base = slices.DeleteFunc(f.base, func(path string) bool { return !isFile(path) })
	return f
}

// under returns the family with the files of another, which override its own.
func (f family) under(top family) family {
	f.base, f.profiles = append(f.base, top.base...), appendNew(f.profiles, top.profiles...)
	f.own = cmp.Or(f.own, top.own)
	for profile, paths := range top.byProfile {
		f.byProfile[profile] = append(f.byProfile[profile], paths...)
	}
	return f
}

// among returns those of some profiles that have a file.
func (f family) among(profiles []string) []string {
	return slices.DeleteFunc(slices.Clone(profiles), func(name string) bool { return f.byProfile[name] == nil })
}

// loadAll returns the lines of several files. That which was named may be a pipe, and is not read again.
func (r *reader) loadAll(paths []string, named []*line) (lines []*line) {
	for _, path := range paths {
		if path == r.Path {
			lines = append(lines, named...)
			continue
		}
		r.rule("%s is read too, as the framework would", path)
		lines = append(lines, r.load(path)...)
	}
	return lines
}

// documents splits lines where their file or document changes.
func documents(lines []*line) (all [][]*line) {
	for i, l := range lines {
		if i == 0 || !sameSource(l, lines[i-1]) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], l)
	}
	return all
}

// localImport matches an import of a file that may lie beside the one that imports it.
var localImport = regexp.MustCompile(`^(?:optional:)?(?:classpath:/?|file:)?([\w.][\w./-]*)(?:\[\.\w+\])?$`)

// imported returns the paths that a document imports. What is not a file beside it is a gap.
func (r *reader) imported(document []*line) (paths []string) {
	for _, l := range newTree(document).below("spring.config.import").lines() {
		for _, location := range splitList(r.value(l)) {
			name := localImport.ReplaceAllString(location, "$1")
			path := filepath.Join(filepath.Dir(l.File), name)
			switch {
			case !localImport.MatchString(location):
			case isFile(path) && filepath.IsLocal(name):
				paths = append(paths, path)
				continue
			case filepath.Ext(name) == ".env": // It stands for the environment, of which no audit sees all.
				continue
			}
			r.cannotRead(l)
		}
	}
	return paths
}

func (r *reader) cannotRead(l *line) { r.gaps = appendNew(r.gaps, unreadSettings(l)) }

func unreadSettings(l *line) Gap {
	return Gap{From: l.Property, Loss: true, Order: true,
		Why: "it may hold more of Kafka's settings, and is not read; put those into the file"}
}

// noteEmbeddedSettings finds lines whose values hold Spring's settings.
func (r *reader) noteEmbeddedSettings() {
	for _, l := range r.lines {
		value := strings.ToLower(l.Value)
		holdsFile := uniform(l.key) == "springapplicationjson" || slices.Contains(endings, filepath.Ext(l.key))
		if holdsFile && strings.Contains(value, "kafka") ||
			strings.Contains(value, "-dspring.kafka.") || strings.Contains(value, "--spring.kafka.") {
			r.cannotRead(l)
		}
	}
}

func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
