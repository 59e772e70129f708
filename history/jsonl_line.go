package history

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ordeal-harness/ordeal/history/internal/flatjson"
	"github.com/ordeal-harness/ordeal/history/internal/input"
)

// lineParser turns lines into events.
type lineParser struct {
	out       *stream
	version   int
	lastTime  int64
	lastSeq   map[int64]int64 // by client
	lonePolls int64
	truncated bool

	// The line being parsed.
	values       row
	event        Event
	named, given fieldSet // a member that is null is named, and not given
}

func (p *lineParser) parse(line []byte) error {
	p.values = row{}
	p.event = Event{}
	p.named = 0
	p.given = 0
	truncated := false
	err := flatjson.Scan(line, func(name []byte, kind flatjson.Kind, value []byte) error {
		if string(name) == "type" && string(value) == truncatedType {
			truncated = true
			return nil
		}
		return p.member(name, kind, value)
	})
	p.truncated = truncated && err == nil
	if p.truncated || err != nil {
		return err
	}
	if !p.given.has(fieldType) {
		return errors.New(`an event needs "type"`)
	}
	s := schemas[p.event.Type]
	// An effect gives all of its place in a log or none of it. Version 1 always gives it.
	if p.event.Type == Process && (p.version == 1 || p.hasPlace()) {
		s.required |= atOffset
	}
	for f := field(0); s.required&^p.given != 0; f++ {
		if (s.required &^ p.given).has(f) {
			return fmt.Errorf("an event of type %q needs %q", s.name, fieldNames[f])
		}
	}
	p.fillDefaults(s.derived &^ p.given)
	p.values.store(&p.event)
	p.out.emit(&p.event, p.event.Time)
	return nil
}

// hasPlace says whether the line names a topic, a partition or an offset.
func (p *lineParser) hasPlace() bool {
	return p.values[fieldTopic] != 0 ||
		p.given.has(fieldPartition) && p.values[fieldPartition] >= 0 ||
		p.given.has(fieldOffset) && p.values[fieldOffset] >= 0
}

func (p *lineParser) fillDefaults(missing fieldSet) {
	v := &p.values
	if !p.given.has(fieldTime) {
		v[fieldTime] = p.lastTime
	}
	p.lastTime = v[fieldTime]
	if missing.has(fieldOffset) {
		v[fieldOffset] = NoOffset
	}
	if missing.has(fieldPartition) {
		v[fieldPartition] = int64(NoPartition)
	}
	if missing.has(fieldOp) {
		// These count down from the top of the unsigned range, clear of the numbers in use.
		p.lonePolls++
		v[fieldOp] = -p.lonePolls
	}
	if missing.has(fieldSeq) {
		v[fieldSeq] = p.lastSeq[v[fieldClient]] + 1
	}
	if p.event.Type == Send {
		p.lastSeq[v[fieldClient]] = v[fieldSeq]
	}
}

func (p *lineParser) member(name []byte, kind flatjson.Kind, value []byte) error {
	f := field(indexOf(fieldNames[:], name))
	if f < 0 {
		return unknownWord("field", name, fieldNames[:])
	}
	if p.named.has(f) {
		return fmt.Errorf("%q is given twice", name)
	}
	p.named |= 1 << f
	if kind == flatjson.Null {
		return nil
	}
	p.given |= 1 << f
	if f < fieldClient {
		return p.number(f, kind, value)
	}
	if kind != flatjson.String {
		return fmt.Errorf("%q must be a string, not %s", name, input.Clip(value))
	}
	switch f {
	case fieldType:
		return p.setType(value)
	case fieldOutcome:
		outcome := indexOf(outcomeNames[:], value)
		if outcome <= 0 {
			return unknownWord("outcome", value, outcomeNames[1:])
		}
		p.event.Outcome = Outcome(outcome)
	default:
		p.values[f] = int64(p.out.nameBytes(value))
	}
	return nil
}

func (p *lineParser) setType(value []byte) error {
	for t := Send; t <= lastType; t++ {
		if schemas[t].name == string(value) {
			p.event.Type = t
			return nil
		}
	}
	var names []string
	for _, s := range schemas[Send:] {
		names = append(names, s.name)
	}
	return unknownWord("type", value, names)
}

func (p *lineParser) number(f field, kind flatjson.Kind, value []byte) error {
	if kind == flatjson.String {
		return fmt.Errorf("%q must be a number, not the string %q", fieldNames[f], input.Clip(value))
	}
	size := 64
	if f == fieldSum || f == fieldPartition {
		size = 32
	}
	if f.isUnsigned() || f == fieldSum {
		u, err := strconv.ParseUint(string(value), 10, size)
		if err != nil {
			return fmt.Errorf("%q must be a whole number from 0 to 2^%d-1, not %s",
				fieldNames[f], size, input.Clip(value))
		}
		p.values[f] = int64(u)
		return nil
	}
	n, err := strconv.ParseInt(string(value), 10, size)
	if err != nil {
		return fmt.Errorf("%q must be a whole number below 2^%d, not %s", fieldNames[f], size-1, input.Clip(value))
	}
	p.values[f] = n
	return nil
}

func indexOf(words []string, word []byte) int {
	return slices.IndexFunc(words, func(w string) bool { return w == string(word) })
}
