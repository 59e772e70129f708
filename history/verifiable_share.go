package history

import "time"

const (
	// shortestLock is the least for which any broker lets a member keep a record.
	shortestLock = time.Second
	// fetchLead is how long before it is printed a record may have been fetched, with the error between two clocks.
	fetchLead = 5 * time.Second
)

// shareConsumer is what is known of one VerifiableShareConsumer. It does not print when it asked for a record. It may
// hold a second copy of one that it accepts, but only if its lock on the first had run out.
type shareConsumer struct {
	lastPoll time.Duration
	// polled holds when each unacknowledged record was printed, and accepted those whose lock cannot have run out.
	polled   map[sharedOffset]time.Duration
	accepted map[sharedOffset]bool
}

type sharedOffset struct {
	topic     Name
	partition int32
	offset    int64
}

// eachShared yields an event for each offset of a line. Neither names the group, so all files count as of one.
func (v *verifiable) eachShared(file *verifiableFile, line *verifiableLine, visit func(*Event, sharedOffset)) {
	if file.share == nil {
		file.share = &shareConsumer{polled: map[sharedOffset]time.Duration{}, accepted: map[sharedOffset]bool{}}
	}
	for _, p := range line.Partitions {
		for _, offset := range p.Offsets {
			e := Event{
				Time: file.now, Client: file.name, Group: v.out.name("the share group"),
				Topic: v.out.name(p.Topic), Partition: p.Partition, Offset: offset, Value: offset,
			}
			visit(&e, sharedOffset{e.Topic, e.Partition, offset})
			v.events = append(v.events, e)
		}
	}
}

func (v *verifiable) acquired(file *verifiableFile, line *verifiableLine) {
	v.eachShared(file, line, func(e *Event, at sharedOffset) {
		e.Type = ShareAcquire
		e.Began = file.share.lastPoll - fetchLead
		if file.share.accepted[at] {
			e.Began = e.Time
		}
		file.share.polled[at] = e.Time
	})
	file.share.lastPoll = file.now
}

func (v *verifiable) acknowledged(file *verifiableFile, line *verifiableLine) {
	v.eachShared(file, line, func(e *Event, at sharedOffset) {
		e.Type, e.Key, e.Outcome = ShareAck, v.out.name(AckAccept), Unknown
		e.Began = file.share.polled[at]
		delete(file.share.polled, at)
		if line.Success {
			e.Outcome = OK
			file.share.accepted[at] = e.Time-e.Began < shortestLock
		}
	})
}
