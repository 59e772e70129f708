package scan

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/valyala/fastjson"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// Fields says where records have their id, sequence number and entity. Any may be empty.
type Fields struct{ IDPath, IDHeader, SeqPath, SeqHeader, KeyPath string }

// The fields, as indexes.
const (
	idField = iota
	seqField
	entityField
	fieldCount
)

// finder is Fields, compiled.
type finder struct {
	fields  [fieldCount]field
	hasPath bool
}

// field is a header, a path, or neither.
type field struct {
	flag, text string
	isHeader   bool
	steps      []string
}

func (f *field) isWanted() bool { return f.text != "" }

// compile names flags with a prefix in its errors.
func (f Fields) compile(prefix string) (*finder, error) {
	var compiled finder
	for i, given := range [fieldCount]struct{ name, path, header string }{
		{"id", f.IDPath, f.IDHeader}, {"seq", f.SeqPath, f.SeqHeader}, {"key", f.KeyPath, ""},
	} {
		flag := prefix + given.name
		switch {
		case given.path != "" && given.header != "":
			return nil, exit.Usage("give %s-path or %s-header, not both", flag, flag)
		case given.header != "":
			compiled.fields[i] = field{flag: flag + "-header", text: given.header, isHeader: true}
		case given.path != "":
			steps := parsePath(given.path)
			if len(steps) == 0 {
				return nil, exit.Usage("%s-path %q must name one field, as $.order.id, $.items[0].id and $['a.b'] do",
					flag, given.path)
			}
			compiled.fields[i] = field{flag: flag + "-path", text: given.path, steps: steps}
			compiled.hasPath = true
		}
	}
	return &compiled, nil
}

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]*]+)|\[(\d+)\]|\['([^']+)'\]|\["([^"]+)"\])`)

// parsePath returns nil for a path that does not name one field. As in a scenario's `id-path`, the $ is optional, a
// name may have a hyphen, and a number is an index or a name.
func parsePath(path string) (steps []string) {
	if rest, rooted := strings.CutPrefix(path, "$"); rooted && (rest == "" || rest[0] == '.' || rest[0] == '[') {
		path = rest
	} else if !strings.HasPrefix(path, ".") && !strings.HasPrefix(path, "[") {
		path = "." + path
	}
	for path != "" {
		match := pathStep.FindStringSubmatch(path)
		if match == nil {
			return nil
		}
		steps = append(steps, cmp.Or(match[1:]...))
		path = path[len(match[0]):]
	}
	return steps
}

// extractor finds the fields of records, for one worker.
type extractor struct {
	*finder
	json    fastjson.Parser
	records []topiccheck.Record
	// texts holds the bytes of records.
	texts []byte
	seen  sightings
}

func (x *extractor) reset() {
	x.records = x.records[:0]
	x.texts = x.texts[:0]
}

func (x *extractor) add(r *kgo.Record) {
	x.records = append(x.records, topiccheck.Record{
		Key: x.keep(r.Key), Partition: r.Partition, Offset: r.Offset, Size: int32(len(r.Value)),
		Time: max(r.Timestamp.UnixMilli(), topiccheck.NoTime),
	})
	record := &x.records[len(x.records)-1]
	var document *fastjson.Value
	switch {
	case !x.hasPath:
	case r.Value == nil:
		record.Flaw = topiccheck.NullValue
	default:
		if document = x.parse(r.Value); document == nil {
			record.Flaw = topiccheck.NotJSON
		}
	}
	x.seen.note(r, document)

	if x.fields[idField].isWanted() {
		record.ID = x.find(idField, r, document)
		lacks(record, len(record.ID) == 0, topiccheck.NoID)
	}
	if x.fields[seqField].isWanted() {
		text := x.find(seqField, r, document)
		if record.Seq, record.HasSeq = wholeNumber(text); !record.HasSeq && isHuge(text) {
			x.seen.hugeSeqs++
		}
		x.seen.wholeNumber = x.seen.wholeNumber || record.HasSeq
		lacks(record, !record.HasSeq, topiccheck.NoSeq)
	}
	if x.fields[entityField].isWanted() {
		record.Entity = x.find(entityField, r, document)
		lacks(record, len(record.Entity) == 0, topiccheck.NoEntity)
	} else {
		lacks(record, record.HasSeq && len(r.Key) == 0, topiccheck.NoEntity)
	}
}

func lacks(r *topiccheck.Record, condition bool, flaw topiccheck.Flaw) {
	if condition && r.Flaw == topiccheck.NoFlaw {
		r.Flaw = flaw
	}
}

// parse drops the library's error, which quotes the payload.
func (x *extractor) parse(value []byte) *fastjson.Value {
	document, err := x.json.ParseBytes(value)
	if err != nil {
		return nil
	}
	return document
}

// find returns a field as text, so that 7 and "7" are one id, and a long number is not rounded. An object or an array
// is no field's value: it is payload, and must reach no output.
func (x *extractor) find(index int, r *kgo.Record, document *fastjson.Value) (text []byte) {
	f := &x.fields[index]
	if f.isHeader {
		for _, header := range r.Headers {
			if header.Key == f.text {
				text = header.Value // the last counts, as with Java's lastHeader
			}
		}
		text = x.keep(text)
	} else if v := document.Get(f.steps...); v != nil && v.Type() == fastjson.TypeString {
		text = x.keep(v.GetStringBytes())
	} else if v != nil && v.Type() == fastjson.TypeNumber {
		start := len(x.texts)
		x.texts = v.MarshalTo(x.texts)
		text = x.texts[start:]
	}
	x.seen.matched[index] = x.seen.matched[index] || len(text) > 0
	return text
}

func (x *extractor) keep(text []byte) []byte {
	start := len(x.texts)
	x.texts = append(x.texts, text...)
	return x.texts[start:]
}

// wholeNumber also reads 7.0 and 1e3, which a program that has only floating-point numbers may write.
func wholeNumber(text []byte) (n int64, ok bool) {
	if len(text) == 0 {
		return 0, false
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err == nil && n >= -topiccheck.MaxSeq && n <= topiccheck.MaxSeq {
		return n, true
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil || f != math.Trunc(f) || math.Abs(f) >= 1<<53 {
		return 0, false
	}
	return int64(f), true
}

// isHuge says whether wholeNumber refuses a number for its size.
func isHuge(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	f, _ := strconv.ParseFloat(string(text), 64)
	return math.Abs(f) >= 1<<53
}
