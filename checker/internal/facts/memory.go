package facts

import (
	"fmt"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
)

// maxText is the most of a key or a message that a result repeats.
const maxText = 16 << 10

// shortened cuts the texts of a history. Its name's number keeps one that was cut apart from all others.
func shortened(full func(history.Name) string) func(history.Name) string {
	return func(name history.Name) string {
		text := full(name)
		if len(text) <= maxText {
			return text
		}
		return fmt.Sprintf("%s… (text %d has %d bytes)", strings.ToValidUTF8(text[:maxText], ""), name, len(text))
	}
}

// reserve estimates the bytes that checks and reports will take for what is small when it is read:
// tables with a row for each name, each group's sets of records, and a page's firings and changes.
func (r *reader) reserve() int64 {
	return 128*int64(r.Names) + int64(len(r.Header.Groups))*int64(r.Records())/2 + r.shown
}

// show reserves for an event that a result or a page repeats. Escaping and copying multiply its texts.
func (r *reader) show(e *history.Event) {
	switch e.Type {
	case history.FaultStart:
		r.shown += 4096
	case history.Leader, history.Assign, history.FaultTarget:
		r.shown += 1024
	case history.Join, history.FaultProof, history.FaultEnd, history.FaultRecovered:
	default:
		return
	}
	r.shown += 24 * int64(len(r.Text(e.Text))+len(r.Text(e.Key))+len(r.Text(e.Client)))
}
