package checker

import (
	"cmp"
	"strconv"

	"github.com/ordeal-harness/ordeal/history"
)

// takeShare takes the lines of a script that are about share groups. Each covers one offset, or those up to value=,
// and is answered by broker 1, or by op=.
//
//	acquire [ID] @OFFSET [seq=DELIVERIES]  share-acquire, and with an ID its poll
//	accept, release, reject @OFFSET        share-ack
func (s *script) takeShare(verb string, bare []string, fields map[string]any) bool {
	answer := with(with(fields, "value", cmp.Or(fields["value"], fields["offset"])), "op", cmp.Or(fields["op"], 1))
	switch verb {
	case "acquire":
		s.event("share-acquire", with(answer, "key", ""))
		if len(bare) > 0 {
			fields["id"], _ = strconv.Atoi(bare[0])
			s.event("poll", with(fields, "key", history.SharedPoll))
		}
	case history.AckAccept, history.AckRelease, history.AckReject:
		s.event("share-ack", with(answer, "key", verb))
	default:
		return false
	}
	return true
}
