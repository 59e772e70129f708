package causes

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// Wire is what a history holds of the service's requests. It is not safe for concurrent use.
type Wire struct {
	*facts.Facts
	processes map[history.Name]*process
	// produces holds the Produce requests by topic, in the order in which they were sent.
	produces map[string][]*facts.Event
	// written holds those that the broker gave offsets, by partition and in the order of the offsets.
	written map[place][]*facts.Event
	commits []*facts.Event
	// steps holds the WireMember, Terminate and Crash events of the service.
	steps []*facts.Event
	// cutShort says that events are missing, so that the lack of one proves nothing.
	cutShort bool
	stages   map[string]*stage
}

// place is a partition.
type place struct {
	topic     string
	partition int32
}

// process is one run of the service's program.
type process struct {
	settings map[string][]string
	// terminated and crashed are nil unless it was sent SIGTERM, or ended abruptly.
	terminated, crashed *facts.Event
}

// Client is what the proxy learned of some processes of the service, which all showed the same.
type Client struct {
	Processes []string `json:"processes"`
	// Settings holds the values seen for each of history's Setting constants, such as "library" and "acks".
	Settings map[string][]string `json:"settings"`
}

// Read gathers the wire's events.
func Read(f *facts.Facts) *Wire {
	w := &Wire{
		Facts: f, processes: map[history.Name]*process{}, stages: map[string]*stage{},
		produces: map[string][]*facts.Event{}, written: map[place][]*facts.Event{},
	}
	for i := range f.Others {
		w.add(&f.Others[i])
	}
	bySending := func(a, b *facts.Event) int { return cmp.Compare(a.Began, b.Began) }
	slices.SortStableFunc(w.commits, bySending)
	for _, requests := range w.produces {
		slices.SortStableFunc(requests, bySending)
	}
	for _, requests := range w.written {
		slices.SortStableFunc(requests, func(a, b *facts.Event) int { return cmp.Compare(a.Offset, b.Offset) })
	}
	return w
}

func (w *Wire) add(e *facts.Event) {
	switch e.Type {
	case history.WireSetting:
		settings := w.process(e.Client).settings
		name := w.Text(e.Key)
		settings[name] = append(settings[name], w.Text(e.Text))
		w.cutShort = w.cutShort || name == history.SettingRecording
	case history.WireProduce:
		w.process(e.Client)
		at := place{w.Text(e.Topic), e.Partition}
		w.produces[at.topic] = append(w.produces[at.topic], e)
		if e.Offset >= 0 {
			w.written[at] = append(w.written[at], e)
		}
	case history.WireCommit:
		w.process(e.Client)
		w.commits = append(w.commits, e)
	case history.WireMember:
		w.process(e.Client)
		w.steps = append(w.steps, e)
	case history.Terminate:
		w.process(e.Client).terminated = e
		w.steps = append(w.steps, e)
	case history.Crash:
		if p := w.processes[e.Client]; p != nil {
			p.crashed = e
			w.steps = append(w.steps, e)
		}
	}
}

func (w *Wire) process(name history.Name) *process {
	if w.processes[name] == nil {
		w.processes[name] = &process{settings: map[string][]string{}}
	}
	return w.processes[name]
}

// Clients describes the service's processes.
func (w *Wire) Clients() (clients []Client) {
	for _, name := range slices.Sorted(maps.Keys(w.processes)) {
		settings := w.processes[name].settings
		for _, values := range settings {
			slices.Sort(values)
		}
		same := slices.IndexFunc(clients, func(c Client) bool {
			return maps.EqualFunc(c.Settings, settings, slices.Equal)
		})
		switch {
		case same >= 0:
			clients[same].Processes = append(clients[same].Processes, w.Text(name))
		case len(settings) > 0:
			clients = append(clients, Client{Processes: []string{w.Text(name)}, Settings: settings})
		}
	}
	return clients
}

// position is where a record stands in a log.
type position struct {
	place
	offset int64
}

func (w *Wire) positionOf(in *facts.Observations, row int) position {
	p := w.Partitions[in.Partition.Int(row)]
	return position{place{w.Text(p.Topic), p.ID}, in.Offset.At(row)}
}

// carrier returns the Produce request that wrote the record at a position, or nil.
func (w *Wire) carrier(at position) *facts.Event {
	requests := w.written[at.place]
	after, _ := slices.BinarySearchFunc(requests, at.offset+1, func(e *facts.Event, offset int64) int {
		return cmp.Compare(e.Offset, offset)
	})
	if after == 0 || at.offset >= requests[after-1].Offset+requests[after-1].Value {
		return nil
	}
	return requests[after-1]
}

// sentAt is when Ordeal began to send a record. Nothing can have been done with it earlier.
func (w *Wire) sentAt(record int) time.Duration { return duration(w.Sends.Time.At(record)) }

func duration(microseconds int64) time.Duration {
	return time.Duration(microseconds) * time.Microsecond
}

// during says whether a firing with a trait was on at some time in a span.
func (w *Wire) during(trait history.Trait, from, to time.Duration) bool {
	on := map[uint64]bool{}
	for i := range w.Others {
		switch e := &w.Others[i]; {
		case e.Time <= to && w.Starts(&e.Event, trait):
			on[e.Op] = true
		case e.Time < from && e.Type == history.FaultEnd:
			delete(on, e.Op)
		}
	}
	return len(on) > 0
}
