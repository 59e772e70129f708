package observe

import (
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// identity holds the ids that a topic's name has had. A broker that lags may still give an old one.
type identity struct {
	ids map[[16]byte]bool
	// current is the newest, and seen when it was last asked for.
	current [16]byte
	seen    time.Duration
}

// noteIdentity takes a topic's id from a request that began at a time, and records a new one.
func (o *Observer) noteIdentity(topic string, id [16]byte, began time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	known := o.identities[topic]
	switch {
	case id == [16]byte{}:
	case known == nil:
		o.identities[topic] = &identity{ids: map[[16]byte]bool{id: true}, current: id, seen: began}
	case id == known.current:
		known.seen = began
	case !known.ids[id]:
		h := o.env.History
		h.Record(history.Event{Type: history.TopicRecreated, Topic: h.Name(topic), Began: known.seen})
		known.ids[id], known.current, known.seen = true, id, began
	}
}

// incarnation changes whenever a topic is seen to have been recreated.
func (o *Observer) incarnation(topic string) [16]byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if known := o.identities[topic]; known != nil {
		return known.current
	}
	return [16]byte{}
}
