package scan

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/valyala/fastjson"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

const (
	// sampled is how many records each worker lists the fields of.
	sampled   = 100
	maxDepth  = 4
	maxListed = 40
)

// sightings is what the records were seen to have, for the error about a field that none has.
type sightings struct {
	matched     [fieldCount]bool
	wholeNumber bool
	hugeSeqs    int64
	// records and documents count the samples: of all records, and of those that are a JSON object or array.
	records, documents int
	// headers and paths count the samples that have each name.
	headers, paths map[string]int
	// members counts the samples that have each member at the top, whatever its type.
	members map[string]int
}

func newSightings() sightings {
	return sightings{headers: map[string]int{}, paths: map[string]int{}, members: map[string]int{}}
}

func (s *sightings) note(r *kgo.Record, document *fastjson.Value) {
	if s.records < sampled {
		s.records++
		for _, header := range r.Headers {
			s.headers[header.Key]++
		}
	}
	if s.documents < sampled && (document.GetObject() != nil || document.GetArray() != nil) {
		s.documents++
		s.notePaths("$", document, maxDepth)
	}
}

var (
	// fieldName has at most three digits. Any other name may be data, as an address or an account's number is.
	fieldName = regexp.MustCompile(`^[@$_]*\pL[\pL_-]*(?:\d[\pL_-]*){0,3}$`)
	topMember = regexp.MustCompile(`^\$(?:\[0\])*(?:\.[^.\[]+)?`)
)

func (s *sightings) notePaths(path string, v *fastjson.Value, depth int) {
	if topMember.FindString(path) == path {
		s.members[path]++
	}
	switch {
	case v.Type() == fastjson.TypeString || v.Type() == fastjson.TypeNumber:
		s.paths[path]++
	case depth == 0:
	case len(v.GetArray()) > 0:
		s.notePaths(path+"[0]", v.GetArray()[0], depth-1)
	default:
		v.GetObject().Visit(func(name []byte, member *fastjson.Value) {
			if fieldName.Match(name) {
				s.notePaths(path+"."+string(name), member, depth-1)
			} else {
				s.notePaths(path+".*", member, depth-1)
			}
		})
	}
}

func (s *sightings) add(other sightings) {
	for i, matched := range other.matched {
		s.matched[i] = s.matched[i] || matched
	}
	s.wholeNumber = s.wholeNumber || other.wholeNumber
	s.hugeSeqs += other.hugeSeqs
	s.records += other.records
	s.documents += other.documents
	for name, count := range other.headers {
		s.headers[name] += count
	}
	for name, count := range other.paths {
		s.paths[name] += count
	}
	for name, count := range other.members {
		s.members[name] += count
	}
}

// fields lists the paths. A name within a member may be a map's key, so it is shown only if every sample with that
// member has it, and they are several.
func (s *sightings) fields() string {
	shown := map[string]int{}
	for path, count := range s.paths {
		if top := topMember.FindString(path); top == path || count >= max(2, s.members[top]) {
			shown[path] = count
		} else {
			shown[top+".*"] = s.members[top]
		}
	}
	return common(shown, s.documents)
}

// unmatched returns an error if a field is in no record. Where no value is JSON, the path is not at fault, and the
// verdict says what is.
func (f *finder) unmatched(s sightings) error {
	for i, field := range f.fields {
		switch {
		case !field.isWanted() || s.records == 0 || !field.isHeader && s.documents == 0:
		case !s.matched[i] && field.isHeader && len(s.headers) == 0:
			return exit.Usage("%s %q matches no record: they have no headers. The console consumer prints them "+
				"only with print.headers=true", field.flag, field.text)
		case !s.matched[i] && field.isHeader:
			return exit.Usage("%s %q matches no record; their headers are %s",
				field.flag, field.text, common(s.headers, s.records))
		case !s.matched[i]:
			return exit.Usage("%s %q matches no text or number in any record; their fields are %s",
				field.flag, field.text, s.fields())
		case i == seqField && !s.wholeNumber && s.hugeSeqs > 0:
			return exit.Usage("%s %q is too large in every record: it must be a signed integer of 64 bits",
				field.flag, field.text)
		case i == seqField && !s.wholeNumber:
			return exit.Usage("%s %q is a whole number in no record", field.flag, field.text)
		}
	}
	return nil
}

// common leaves out a name that few samples have. It may be data, as in a map by customer.
func common(counts map[string]int, samples int) string {
	least := max(min(2, samples), samples/10)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(name string) bool {
		return counts[name] < least
	})
	switch {
	case len(names) == 0:
		return "not the same in any two"
	case len(names) > maxListed:
		return strings.Join(names[:maxListed], ", ") + " and " + strconv.Itoa(len(names)-maxListed) + " more"
	}
	return strings.Join(names, ", ")
}
