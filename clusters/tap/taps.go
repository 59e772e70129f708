package tap

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	// maxEvents bounds what one run records, and so the checker's memory.
	maxEvents = 200_000
	// maxTopics bounds the topics whose ids are remembered.
	maxTopics = 10_000
)

// Taps is what the taps of one run share.
type Taps struct {
	proxies      map[int32]*wire.Proxy
	history      *history.Writer
	mask         func(string) string
	decompressor kgo.Decompressor
	// drivers holds each Driver by its client id.
	drivers sync.Map

	mu sync.Mutex
	// room is how many more events may be recorded.
	room  int
	names map[string]history.Name
	// topics holds the names that Metadata gave for ids, which are all that newer requests carry.
	topics map[[16]byte]string
}

// New returns a run's taps, none of which is open yet. mask takes secrets out of what a service calls things.
func New(proxies map[int32]*wire.Proxy, h *history.Writer, mask func(string) string) *Taps {
	return &Taps{
		proxies: proxies, history: h, mask: mask, decompressor: kgo.DefaultDecompressor(), room: maxEvents,
		names: map[string]history.Name{}, topics: map[[16]byte]string{},
	}
}

// entry is an event with its strings.
type entry struct {
	history.Event
	group, topic, key, text string
}

func (all *Taps) record(client history.Name, e entry) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.room == 0 {
		return
	}
	all.room--
	if all.room == 0 {
		e = entry{Event: history.Event{Type: history.WireSetting}, key: history.SettingRecording, text: "cut short"}
	}
	e.Client = client
	e.Group = all.name(e.group)
	e.Topic = all.name(e.topic)
	e.Key = all.history.Name(e.key)
	e.Text = all.name(e.text)
	all.history.Record(e.Event)
}

// name masks each of the service's strings once. The caller holds all.mu.
func (all *Taps) name(text string) history.Name {
	const longest = 255
	text = text[:min(len(text), 4*longest)]
	name, known := all.names[text]
	if !known {
		masked := all.mask(text)
		name = all.history.Name(masked[:min(len(masked), longest)])
		all.names[text] = name
	}
	return name
}

func (all *Taps) learnTopics(metadata *kmsg.MetadataResponse) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, t := range metadata.Topics {
		if t.Topic != nil && len(all.topics) < maxTopics {
			all.topics[t.TopicID] = *t.Topic
		}
	}
}

// topic returns the name of a topic that a message gives by its name or by its id.
func (all *Taps) topic(name string, id [16]byte) string {
	if name != "" {
		return name
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.topics[id]
}
