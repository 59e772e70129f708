package explain

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Query says what to follow. One of Record, Key and Offset is set.
type Query struct {
	Record uint64
	Key    *string
	// Offset is PARTITION:OFFSET or TOPIC:PARTITION:OFFSET.
	Offset string
	// Of a key's records, at most Limit are followed, and none with an id below From.
	From  uint64
	Limit int
}

// Follow reads the history at these paths. Every error is one of bad input.
func Follow(q Query, paths ...string) (*Trail, error) {
	trail, err := follow(q, paths)
	return trail, exit.With(exit.BadInput, err)
}

func follow(q Query, paths []string) (*Trail, error) {
	ids := []uint64{q.Record}
	switch {
	case q.Key != nil && q.Limit < 1:
		return nil, errors.New("--limit must be 1 or more")
	case q.Key != nil:
		ids = nil
	case q.Offset != "":
		var err error
		if ids, err = recordsAt(q.Offset, paths); err != nil {
			return nil, err
		}
	}
	f := newFollower(q, ids)
	reader, err := scan(paths, f.take)
	if err != nil {
		return nil, err
	}
	if len(f.events) == 0 || q.Key != nil && len(f.followed) == 0 {
		return nil, f.unknown(reader)
	}
	return f.trail(reader), nil
}

// scan gives each event to take. The reader that it returns is closed, and still has the header and the names.
func scan(paths []string, take func(*history.Reader, *history.Event)) (*history.Reader, error) {
	reader, err := history.Open(paths...)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for {
		events, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return reader, nil
		} else if err != nil {
			return nil, err
		}
		for i := range events {
			take(reader, &events[i])
		}
	}
}

// examples is how many keys or partitions a message names.
const examples = 8

func (f *follower) unknown(reader *history.Reader) error {
	switch {
	case f.lastID == 0:
		return errors.New("the history has no record")
	case f.query.Key == nil:
		return fmt.Errorf("the history has no record %d; its records have ids from %d to %d",
			f.query.Record, f.firstID, f.lastID)
	case f.ofKey > 0:
		return fmt.Errorf("the key has no record from %d on; leave --from out", f.query.From)
	}
	var keys []string
	for name, seen := range f.seenKeys {
		if key := reader.Text(history.Name(name)); seen && !strings.HasPrefix(key, history.HarnessKeyPrefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	hint := ""
	if meant, found := spelling.Typo(*f.query.Key, keys); found {
		hint = fmt.Sprintf(" Did you mean %s?", spelling.Quote(meant))
	}
	return fmt.Errorf("the history has no key %s; it has %s.%s",
		spelling.Quote(*f.query.Key), some(keys, spelling.Quote), hint)
}

func some[T any](all []T, spell func(T) string) string {
	var named []string
	for _, one := range all[:min(len(all), examples)] {
		named = append(named, spell(one))
	}
	if more := len(all) - examples; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(named, ", "), more)
	}
	return strings.Join(named, ", ")
}

// Jepsen's keys become topics, and may have colons.
var offsetSyntax = regexp.MustCompile(`^(?:(.+):)?(\d{1,9}):(\d{1,18})$`)

// recordsAt returns each record that anyone saw at an offset. After a truncation there are several. The topic is by
// default that of the first send.
func recordsAt(text string, paths []string) (ids []uint64, err error) {
	parts := offsetSyntax.FindStringSubmatch(text)
	switch {
	case parts == nil:
		return nil, fmt.Errorf("--offset is PARTITION:OFFSET or TOPIC:PARTITION:OFFSET, not %s", spelling.Quote(text))
	case slices.Contains(paths, "-"):
		return nil, errors.New("--offset reads the history twice, so give a file and not standard input")
	}
	topic := parts[1]
	number, _ := strconv.ParseInt(parts[2], 10, 32) // the syntax bounds both
	offset, _ := strconv.ParseInt(parts[3], 10, 64)
	sentTo := map[uint64]history.Name{}
	last := map[partition]int64{}
	reader, err := scan(paths, func(r *history.Reader, e *history.Event) {
		at := partition{e.Topic, e.Partition}
		switch e.Type {
		case history.Send:
			sentTo[e.ID] = e.Topic
			if topic == "" {
				topic = r.Text(e.Topic)
			}
		case history.Sent:
			at.topic = sentTo[e.ID]
			delete(sentTo, e.ID)
		}
		if !placesRecord(e) {
			return
		}
		last[at] = max(last[at], e.Offset)
		there := e.Offset == offset && e.Partition == int32(number) && r.Text(at.topic) == topic
		if there && !slices.Contains(ids, e.ID) {
			ids = append(ids, e.ID)
		}
	})
	if err != nil || len(ids) > 0 {
		return ids, err
	}
	if len(last) == 0 {
		return nil, errors.New("no record of the history has an offset")
	}
	known := slices.SortedFunc(maps.Keys(last), partition.compare)
	spell := func(p partition) string { return fmt.Sprintf("%s:%d:%d", reader.Text(p.topic), p.number, last[p]) }
	return nil, fmt.Errorf("no record was seen at %s; each partition's last is at %s",
		spelling.Quote(text), some(known, spell))
}
