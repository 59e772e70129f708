package checker

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/ordeal-harness/ordeal/history"
)

// takeRemoval takes the lines of a script that are about what Kafka or an operator removes:
//
//	set SCOPE NAME=VALUE ...  settings
//	compacted                 the topic t is compacted
//	delete ID ...             write, of a tombstone
//	live @OFFSET 1 - 2        the live read seeks to an offset and reads on, with a gap
//	fire KIND TRAIT           a planned fault starts, and lands
//	repair                    it ends, and the cluster recovers
func (s *script) takeRemoval(verb string, bare []string, fields map[string]any) bool {
	switch verb {
	case "set":
		for name, value := range fields {
			s.set(bare[0], name, fmt.Sprint(value))
		}
	case "compacted":
		s.header.Compacted = []string{"t"}
		s.set("topic", "cleanup.policy", "compact")
	case "delete":
		fields["id"], _ = strconv.Atoi(bare[0])
		s.event("send", with(fields, "text", history.Tombstone))
		s.event("sent", fields)
	case "live":
		s.event("live-seek", fields)
		from, _ := fields["offset"].(int)
		for i, word := range bare {
			if id, err := strconv.Atoi(word); err == nil {
				s.event("live-read", with(with(fields, "id", id), "offset", from+i))
			}
		}
	case "fire":
		s.header.Faults = []history.Fault{{Kind: bare[0]}}
		s.header.FaultKinds = map[string]history.FaultKind{bare[0]: {Traits: []history.Trait{history.Trait(bare[1])}}}
		s.do("fault-start op=1 value=0 key=%s; fault-proof op=1", bare[0])
	case "repair":
		s.do("fault-end op=1; phase text=%s", history.PhaseRecovered)
	case "log-start", "topic-recreated", "offset-deleted":
		s.event(verb, fields)
	default:
		return false
	}
	return true
}

func (s *script) set(scope, name, value string) {
	if s.header.Settings == nil {
		s.header.Settings = map[string]map[string]string{}
	}
	if s.header.Settings[scope] == nil {
		s.header.Settings[scope] = map[string]string{}
	}
	s.header.Settings[scope][name] = value
}

// with returns a copy of some fields that has one more.
func with(fields map[string]any, name string, value any) map[string]any {
	fields = maps.Clone(fields)
	fields[name] = value
	return fields
}
