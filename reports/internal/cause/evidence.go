package cause

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// evidence is one example, with the run around it.
type evidence struct {
	*checker.Result
	checker.Example
}

// explain returns nil if no rule fits.
func (e evidence) explain(kind string) *Explanation {
	one := len(e.Records) >= 1
	two := len(e.Records) >= 2
	switch {
	case kind == "unavailable" || kind == "too-slow":
		return e.unavailable()
	case e.Cause != nil && e.removalAdvice() != nil:
		return e.removalAdvice()
	case e.Cause != nil:
		return e.fromWire()
	case kind == "failed-send" || kind == "client-died":
		return e.gaveUp()
	case one && kind == "lost-write":
		return e.lostWrite(e.Records[0])
	case two && kind == "duplicate-write":
		return e.duplicateWrite(e.Records[0])
	case two && kind == "write-reorder":
		return e.writeReorder()
	case two && (kind == "key-reorder" || kind == "total-reorder") && e.shares():
		return because("A share group hands one partition's records to several members at once, "+
			"and delivers a released record after later ones.").
			advise("Use a consumer group where order matters.", consumersKeys("group-type: consumer"))
	case two && kind == "redelivery" && e.shares() && e.Records[0].Offset == e.Records[1].Offset:
		return because("%s processed the record, and its lock ended before the broker had its acceptance, "+
			"so it was delivered again.", cmp.Or(e.Records[0].Consumer, "A member")).adviseDeduplication()
	case two && (kind == "key-reorder" || kind == "total-reorder"):
		return e.reorder(e.Records[0], e.Records[1])
	case one && kind == "lost-delivery":
		return e.lostDelivery(e.Records[0])
	case two && kind == "redelivery":
		return e.redelivery(e.Records[0], e.Records[1])
	case one && (kind == "aborted-read" || kind == "uncommitted-read"):
		return e.dirtyRead(e.Records[0])
	}
	return nil
}

// producer returns a setting of the producer of the example's first record.
func (e evidence) producer(name string) string { return e.ProducerSetting(e.writer(), name) }

func (e evidence) writer() string {
	if len(e.Records) == 0 {
		return ""
	}
	return e.Records[0].Producer
}

func (e evidence) topic(name string) string {
	return cmp.Or(e.Setting(history.RoleTopic, name), e.Setting(history.RoleBroker, name))
}

// consumer returns a setting of the example's group.
func (e evidence) consumer(name string) string { return e.GroupSetting(e.Group, name) }

func (e evidence) shares() bool { return e.consumer("group-type") == "share" }

// having returns the firings with a trait that landed and were active at some time in a span, in order.
func (e evidence) having(trait history.Trait, from, to float64) []checker.Firing {
	return slices.DeleteFunc(e.FiringsDuring(from, to), func(f checker.Firing) bool { return !f.Has(trait) })
}

// changes returns those of a record's partition: its leaders if group is empty, and else its owners.
func (e evidence) changes(r checker.Record, group string) []checker.Change {
	return slices.DeleteFunc(slices.Clone(e.Timeline.Changes), func(c checker.Change) bool {
		return c.Topic != r.Topic || c.Partition != r.Partition || c.Group != group
	})
}

// ListNodes writes node ids as Kafka's tools do: "1,2,3".
func ListNodes(ids []int32) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.Itoa(int(id))
	}
	return strings.Join(texts, ",")
}

// number returns 0 for a setting that is missing or no number.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// at returns 0 for a time that does not apply.
func at(time *float64) float64 {
	if time == nil {
		return 0
	}
	return *time
}
