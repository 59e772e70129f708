package topiccheck

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

var scriptRecord = regexp.MustCompile(`^([a-z]*)(\d+|\?)(?:/(\w+))?(?:#(\w+))?(?:@(\d+))?$`)

// logOf reads a little log. Its words are:
//
//	p1 or p1+40   what follows is in partition 1, from offset 0 or 40
//	a3            entity a with seq 3, and the id "a3"; each record is stamped 1 ms after the last
//	a3/k#x@7      the same with the Kafka key k, the id x and the time 7
//	a?            a record of a that cannot be read
//	_             a free offset
//	|             the end of one dump
//	!             a damaged line
func logOf(t *testing.T, l *Log, script string) *Log {
	t.Helper()
	var partition int32
	var offset, now int64
	var source Source
	for word := range strings.FieldsSeq(script + " |") {
		match := scriptRecord.FindStringSubmatch(word)
		switch {
		case word == "_":
			offset++
		case word == "!":
			source.DamagedLines++
		case word == "|":
			l.Sources = append(l.Sources, source)
			source = Source{}
		case word[0] == 'p':
			offset = 0
			_, _ = fmt.Sscanf(word, "p%d+%d", &partition, &offset)
		case match == nil:
			t.Fatalf("%q is no word of a script", word)
		default:
			now++
			if match[5] != "" {
				now, _ = strconv.ParseInt(match[5], 10, 64)
			}
			r := Record{Partition: partition, Offset: offset, Time: now, Flaw: NotJSON}
			r.Key = []byte(cmp.Or(match[3], match[1]))
			if seq, err := strconv.ParseInt(match[2], 10, 64); err == nil {
				r.Seq, r.HasSeq, r.Flaw = seq, true, NoFlaw
				r.Entity, r.ID = []byte(match[1]), []byte(cmp.Or(match[4], match[1]+match[2]))
			}
			if err := l.Add([]Record{r}); err != nil {
				t.Fatal(err)
			}
			offset++
		}
	}
	if err := l.Seal(Window{}); err != nil {
		t.Fatal(err)
	}
	return l
}

// judge gives the verdict, then each proven anomaly, each suggested one after ?, and each excused one after ~.
func judge(t *testing.T, input, output, flags string) string {
	t.Helper()
	o := Options{Examples: 5}
	for flag := range strings.FieldsSeq(flags) {
		switch name, value, _ := strings.Cut(flag, "="); name {
		case "compacted":
			o.Compacted = true
		case "delivery":
			o.Claim.Delivery = value
		case "order":
			o.Claim.Order = value
		case "allow":
			o.Claim.Allow = append(o.Claim.Allow, value)
		case "forbid":
			o.Claim.Forbid = append(o.Claim.Forbid, value)
		}
	}
	log := logOf(t, NewLog(!strings.Contains(input, "/")), input)
	var out *Log
	if output != "" {
		out = logOf(t, log.NewOutput(), output)
	}
	r := Check(log, out, o)
	words := []string{r.Verdict}
	for _, a := range r.Anomalies {
		words = append(words, fmt.Sprint(a.Kind, ":", a.Count))
	}
	for _, a := range r.Suggested {
		words = append(words, fmt.Sprint("?", a.Kind, ":", a.Count))
	}
	for _, e := range r.Excused {
		words = append(words, fmt.Sprint("~", e.Kind, ":", e.Count))
	}
	return strings.Join(words, " ")
}

func TestLittleLogs(t *testing.T) {
	for _, c := range []struct{ why, log, flags, want string }{
		{"clean", "a1 b7 a2 b8", "", "pass"},
		{"a gap", "a1 a2 a5", "", "violation sequence-gap:2"},
		{"at-most-once allows a gap", "a1 a3", "delivery=at-most-once", "pass sequence-gap:1"},
		{"a window", "p0+90 a40 a41", "", "pass"},
		{"markers are no gap", "a1 _ a2 _ _ a3", "", "pass"},
		{"markers hide none", "b1 _ a1 _ _ a3", "", "violation sequence-gap:1"},
		{"compaction keeps a key's last", "p0+4 a3 _ _ b9 a4 b10", "", "pass"},
		{"and hides no gap after it", "p0+4 a3 _ _ b9 a5 b10", "", "violation sequence-gap:1"},
		{"a cleaner that overtakes the reader", "a1 b1 c1 d1 _ _ _ _ a3 b3 c3 d3", "", "inconclusive ?sequence-gap:4"},
		{"the same, known to be compacted", "a1 b1 c1 d1 _ _ _ _ a3 b3 c3 d3", "compacted", "pass ~sequence-gap:4"},
		{"loss leaves no offsets", "a1 b1 c1 d1 a3 b3 c3 d3", "compacted", "violation sequence-gap:4"},
		{"one gap with room, where compacted", "a1 _ a3", "compacted", "inconclusive ?sequence-gap:1"},
		{"an entity of several keys", "a1/x _ a3/y", "", "inconclusive ?sequence-gap:1"},
		{"past a repeated key nothing is compacted", "a1/x a2/x _ a4/y", "", "violation sequence-gap:1"},
		{"between two dumps", "a1 a2 | p0+9 a6 a7", "", "pass ~sequence-gap:3"},
		{"too many for the offsets between", "a1 a2 | p0+3 a6 a7", "", "violation sequence-gap:3"},
		{"an unreadable record holds the number", "a1 a? a3", "", "pass ~sequence-gap:1"},
		{"but only one", "a1 a? a4", "", "violation sequence-gap:1 ~sequence-gap:1"},
		{"and not another key's", "a1 b? a3", "", "violation sequence-gap:1"},
		{"such records need not use a number", "a1 a? a2 a? a4", "", "inconclusive ?sequence-gap:1"},
		{"its Kafka key says whose it is", "a1/k a?/k a3/k", "", "pass ~sequence-gap:1"},
		{"unless entities share that", "a1/k b1/k a?/k a3/k", "", "inconclusive ?sequence-gap:1"},
		{"a damaged line", "a1 ! _ a3", "", "inconclusive ?sequence-gap:1"},
		{"which left no offset free", "a1 ! a3", "", "violation sequence-gap:1"},
		{"a gap across partitions", "a1 b1 b2@9 p1 a3@5", "", "violation sequence-gap:1 key-split:1"},
		{"where one's dump ends too soon", "a1 p1 a3", "", "inconclusive key-split:1 ?sequence-gap:1"},
		{"one split key hides no other's gap", "b1 a1 c1 c2 a3 p1 b2@2", "", "violation sequence-gap:1 key-split:1"},
		{"or begins too late", "a1 b1@9 p1+7 a3@5", "", "inconclusive key-split:1 ?sequence-gap:1"},
		{"a window that opens on a retry", "p0+7 a3 a6 a7", "", "inconclusive ?sequence-gap:2"},
		{"or a compacted log", "b1 _ _ _ a3 a6 a7", "compacted", "inconclusive ?sequence-gap:2"},
		{"with too few offsets before it", "p0+2 a3 a6 a7", "", "violation sequence-gap:2"},
		{"a later gap in a window", "p0+7 a3 a4 a6", "", "violation sequence-gap:1"},
		{"a second dump that opens on a retry", "a1 | p0+4 a2 a5", "", "inconclusive ?sequence-gap:2"},
		{"a retry after damaged lines", "a1 ! ! ! _ _ _ a2 a5", "", "inconclusive ?sequence-gap:2"},
		{"a later gap in a second dump", "a1 | p0+4 a2 a3 a5", "", "violation sequence-gap:1"},

		{"a repeat", "a1 a2 a2", "delivery=exactly-once", "violation duplicate-write:1"},
		{"a replay is no inversion", "a1 a2 a3 a2 a3 a4", "", "pass duplicate-write:2"},
		{"one id under two numbers", "a1#x a2#x", "delivery=exactly-once", "violation duplicate-write:1"},
		{"one number under two ids", "a1#x a1#y", "delivery=exactly-once", "violation duplicate-write:1"},
		{"which at-least-once allows", "a1 a2#x a2#y", "", "pass duplicate-write:1"},
		{"numbers that begin again", "a1 a2 a1#x", "", "inconclusive duplicate-write:1 ?write-reorder:1"},
		{"overlapping dumps", "a1 a2 a3 | p0+1 a2 a3 a4", "delivery=exactly-once", "pass"},
		{"dumps out of order", "p0+2 a3 a4 | p0 a1 a2", "delivery=exactly-once", "pass"},

		{"an inversion", "a1 a3 a2 a4", "", "violation write-reorder:1"},
		{"one record far ahead", "a1 a5 a2 a3 a4", "", "violation write-reorder:1"},
		{"at the start of the log", "a2 a1", "", "violation write-reorder:1"},
		{"at the start of a window it may be a replay", "p0+9 a4 a1 a5", "",
			"inconclusive ?write-reorder:1 ~sequence-gap:2"},
		{"a window that opens on two retries", "p0+9 a1 a3 a2 a4", "", "inconclusive ?write-reorder:1"},
		{"an original between two dumps", "a1 | p0+2 a3 a2 a4", "", "inconclusive ?write-reorder:1"},
		{"and the numbers beside it", "a1 | p0+4 a5 a3 a6", "",
			"inconclusive ?sequence-gap:1 ?write-reorder:1 ~sequence-gap:1"},
		{"too many for the offsets between", "a1 | p0+2 a4 a2 a3", "", "violation write-reorder:1 ?write-reorder:1"},
		{"a later inversion in a second dump", "a1 | p0+9 a2 a3 a5 a4", "", "violation write-reorder:1"},
		{"an original in a damaged line", "a1 ! _ a3 a2", "", "inconclusive ?write-reorder:1"},
		{"in the first line", "b1 b2 ! _ a3 a2", "", "inconclusive ?write-reorder:1"},
		{"a damaged line elsewhere", "a1 a3 a2 ! _ a4", "", "violation write-reorder:1"},
		{"no order is claimed", "a1 a3 a2", "order=none", "pass write-reorder:1"},
		{"timestamps do not outrank offsets", "a1@9 a2@3", "", "pass"},
		{"a split key", "a1 a2 p1 a3", "", "inconclusive key-split:1"},
		{"forbidden", "a1 a2 p1 a3", "forbid=key-split", "violation key-split:1"},
		{"accepted", "a1 a2 p1 a3", "allow=key-split", "pass key-split:1"},
		{"the third before the second", "a1@1 a2@9 p1 a3@5", "allow=key-split",
			"inconclusive key-split:1 ?write-reorder:1"},
		{"a retry in another partition", "a1 a2 p1 a3 a2@2 a4@9", "allow=key-split",
			"pass duplicate-write:1 key-split:1"},

		{"no record", "", "", "inconclusive"},
		{"no key with two records", "a1 b1", "", "inconclusive"},
		{"which can still repeat", "a1 b1", "delivery=exactly-once", "pass"},
		{"but shows no order", "a1 b1", "delivery=exactly-once order=key", "inconclusive"},
		{"nothing is forbidden", "a1 a2", "allow=sequence-gap order=none", "inconclusive"},
		{"total order", "a1 a2", "order=total", "inconclusive"},
		{"forbidden, and never looked for", "a1 a2", "forbid=redelivery", "inconclusive"},
		{"mostly unreadable", "a1 a2 b? b? b?", "", "inconclusive"},
		{"mostly damaged", "a1 a2 ! ! !", "", "inconclusive"},
	} {
		if got := judge(t, c.log, "", c.flags); got != c.want {
			t.Errorf("%s (%s): %s, want %s", c.why, c.log, got, c.want)
		}
	}
}

func TestLittleOutputs(t *testing.T) {
	const once = "delivery=" + history.ExactlyOnce
	for _, c := range []struct{ why, input, output, flags, want string }{
		{"clean", "a1 b1 a2", "b1 a1 a2", once, "pass"},
		{"lost", "a1 a2 a3", "a1 a3", "", "violation lost-delivery:1"},
		{"a key's only record", "a1 b1 c1", "a1 c1", "", "violation lost-delivery:1"},
		{"the service lags", "a1 a2 a3", "a1 a2", "", "inconclusive ?lost-delivery:1"},
		{"or has stopped on one partition", "a1 a2 p1 b1 b2", "a1 a2", "", "inconclusive ?lost-delivery:2"},
		{"a pool still works on it", "a1 b1 c1 d1 e1", "c1 a1 b1 e1", "", "inconclusive ?lost-delivery:1"},
		{"one output partition ends sooner", "a1 b1 a2 b2", "a1 p1 b1 b2", "", "inconclusive ?lost-delivery:1"},
		{"or is not in the dump", "a1 b1 a2", "p1 a1 a2", "", "inconclusive ?lost-delivery:1"},
		{"the output begins later", "a1 a2 a3", "p0+5 a2 a3", "", "inconclusive ?lost-delivery:1"},
		{"it was read from its start", "a1 a2 a3", "a2 a3", "", "violation lost-delivery:1"},
		{"it begins earlier", "p0+2 a3 a4", "a1 a2 a3 a4", once, "pass"},
		{"it is compacted", "b1 a1 a2", "b1 _ a2", "", "inconclusive ?lost-delivery:1"},
		{"and known to be", "b1 a1 a2", "b1 _ a2", "compacted", "pass ~lost-delivery:1"},
		{"its markers hide nothing", "a1 a2 a3", "a1 _ _ a3", "", "violation lost-delivery:1"},
		{"an unreadable output", "a1 a2 a3", "a1 a? a3", "", "inconclusive ?lost-delivery:1"},
		{"of another key", "a1 a2 a3", "a1 b? a3", "", "violation lost-delivery:1"},
		{"no id in common", "a1 a2", "b1 b2", "delivery=at-most-once", "inconclusive ?lost-delivery:2"},
		{"twice", "a1 a2", "a1 a2 a1 a2", once, "violation redelivery:2"},
		{"twice in both", "a1 a2 a2", "a1 a2 a2", "", "pass duplicate-write:1"},
		{"a copy before the input's start", "p0+2 a2 a3", "a1 a2 a2 a3", once, "inconclusive ?redelivery:1"},
		{"a later one is proven", "p0+2 a2 a3 a4", "a1 a2 a3 a3 a4", once, "violation redelivery:1"},
		{"a copy between two dumps", "a1 a2 | p0+3 a3", "a1 a2 a1 a3", once, "inconclusive ?redelivery:1"},
		{"a copy after the input's end", "a1 a2", "a1 a2 a3 a1", once, "inconclusive ?redelivery:1"},
		{"an earlier one is proven", "a1 a2", "a1 a1 a2 a3", once, "violation redelivery:1"},
		{"out of order", "a1 a2 a3", "a1 a3 a2", "", "violation key-reorder:1"},
		{"as the input was", "a1 a3 a2", "a1 a3 a2", "", "violation write-reorder:1"},
		{"put right by the service", "a1 a3 a2", "a1 a2 a3", "allow=write-reorder", "pass write-reorder:1"},
		{"a split input, read in the wrong order", "a1 a2 p1 a3", "a1 a3 a2", "",
			"violation key-split:1 key-reorder:1"},
		{"a split output", "a1 a2 a3", "a1 a2 p1 a3", "", "inconclusive"},
		{"with times out of order", "a1 a2 a3", "a1 a2@9 p1 a3@5", "", "inconclusive ?key-reorder:1"},
	} {
		if got := judge(t, c.input, c.output, c.flags); got != c.want {
			t.Errorf("%s (%s, then %s): %s, want %s", c.why, c.input, c.output, got, c.want)
		}
	}
}
