package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// verifiableEvent matches a line that one of Kafka's verifiable clients printed.
const verifiableEvent = `"name"\s*:\s*"(startup_complete|shutdown_complete|tool_data|` +
	`producer_send_success|producer_send_error|` +
	`record_data|records_consumed|partitions_assigned|partitions_revoked|offsets_committed|` +
	`offsets_acknowledged|offset_reset_strategy_set)"`

func openVerifiable(all inputs) (Header, decoder) {
	return importedHeader(OriginVerifiable), func(out *stream) error {
		v := &verifiable{out: out, records: map[verifiableValue]*Event{}, killed: map[verifiableValue]Name{}}
		for _, in := range all {
			if err := v.readFile(in); err != nil {
				if len(all) > 1 {
					err = in.wrap(err)
				}
				return err
			}
		}
		return v.merge()
	}
}

// verifiable holds all the files' events, since every Send comes before all other events.
type verifiable struct {
	out *stream
	// records holds each value's Send. One that was only polled has no Client.
	records map[verifiableValue]*Event
	sends   []*Event
	// events have their process's clock as their Time.
	events []Event
	// killed holds the producers that did not shut down, by topic and value prefix.
	killed  map[verifiableValue]Name
	clients []Name
	// silent names a consumer that got records and printed none.
	silent            string
	polls             uint64
	produced, printed bool
	truncated         bool
}

type verifiableValue struct {
	topic Name
	text  string
}

// split returns the value's prefix, as a value, and its counter.
func (v verifiableValue) split() (prefix verifiableValue, counter int64, err error) {
	dot := strings.LastIndexByte(v.text, '.') + 1
	counter, err = strconv.ParseInt(v.text[dot:], 10, 64)
	return verifiableValue{v.topic, v.text[:dot]}, counter, err
}

// verifiableFile is what is known of one process.
type verifiableFile struct {
	label  string
	name   Name
	now    time.Duration
	polled bool
	acked  int64
	// prefix is that of its values, if it is a producer that has not shut down.
	prefix *verifiableValue
	// share is nil unless it is a share consumer.
	share *shareConsumer
}

func (v *verifiable) readFile(in *source) error {
	label := cmp.Or(filepath.Base(in.name), "client")
	if slices.Contains(v.clients, v.out.name(label)) {
		label = fmt.Sprintf("%s (file %d)", label, len(v.clients)+1)
	}
	file := &verifiableFile{label: label, name: v.out.name(label)}
	v.clients = append(v.clients, file.name)
	v.polls++
	first := len(v.events)
	for lines := in.content.Lines(); v.out.err == nil; {
		text, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		isObject := bytes.HasPrefix(text, []byte(`{"`)) || bytes.HasPrefix(text, []byte(`{ "`))
		if !isObject && (!lines.Unended || !isCutJSON(text)) {
			continue // a line of its log
		}
		var line verifiableLine
		err = json.Unmarshal(text, &line)
		if err != nil && lines.Unended && isCutJSON(text) {
			v.truncated = true
			break
		}
		if err == nil {
			err = v.take(file, &line)
		}
		if err == nil && lines.Number%blockEvents == 0 {
			err = v.out.checkSize(int64(len(v.events)))
		}
		if err != nil {
			return fmt.Errorf("line %d: %s", lines.Number, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	for i := first; i < len(v.events) && file.share != nil; i++ {
		if e := &v.events[i]; e.Type == Poll {
			e.Key = v.out.name(SharedPoll)
		}
	}
	if file.prefix != nil {
		v.killed[*file.prefix] = file.name
	}
	return v.out.err
}

func (v *verifiable) merge() error {
	switch {
	case !v.produced:
		return errors.New("no file has a send of VerifiableProducer, so nothing says what should have been read; " +
			"give the producers' output too")
	case v.silent != "" && v.printed:
		return fmt.Errorf("the consumer of %s ran without --verbose, so the records that it got would look lost; "+
			"record it again", v.silent)
	}
	for value, send := range v.records {
		if prefix, counter, err := value.split(); send.Client == 0 && err == nil {
			send.Client = v.killed[prefix]
			send.Seq = counter
			send.Value = counter
		}
	}
	for _, send := range v.sends {
		if send.Client != 0 {
			v.out.emit(send, 0)
		}
	}
	slices.SortStableFunc(v.events, func(a, b Event) int { return cmp.Compare(a.Time, b.Time) })
	var now time.Duration
	for _, e := range v.events {
		now = e.Time - v.events[0].Time
		if e.Type == ShareAcquire || e.Type == ShareAck {
			e.Began = max(e.Began-v.events[0].Time, 0)
		}
		v.out.emit(&e, now)
	}
	if v.silent != "" {
		silent := v.problem(now, "the consumer of %s ran without --verbose, so it printed no record", v.silent)
		v.out.emit(&silent, now)
	}
	if v.truncated {
		return errTruncated
	}
	v.out.emit(&Event{Type: Phase, Text: v.out.name(PhaseEnd)}, now)
	return nil
}
