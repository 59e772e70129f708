package outage

const (
	// retryGap is how soon, in microseconds, a wait must follow one that failed to count as the same outage. Without
	// that, a producer whose every send is refused at once would never seem to wait.
	retryGap = 1_000_000
	// shortestListed keeps the list to those that a person would call an outage.
	shortestListed = 100_000
)

// Wait is one record's time in a partition, in microseconds.
type Wait struct {
	Partition, Record int
	From, To          int64
	// Done says that it ended with the work done.
	Done bool
}

// Outage is a time in which work waited in a partition and none got done. Record is one that waited at its start.
type Outage struct {
	Partition, Record int
	From, To          int64
	// Group is the one that waited, if the work was to process. A Finder leaves it to its caller.
	Group string
}

// Length is in microseconds.
func (o Outage) Length() int64 { return o.To - o.From }

// Finder takes waits in the descending order of their ends.
type Finder struct {
	// Start is the time before which no wait counts.
	Start int64
	// End is when the last work was given out.
	End int64
	// AtLeast lowers the length from which an outage is listed, if it is set.
	AtLeast int64

	// Unproven is the longest time from a wait that failed until the next that got done in its partition, or in any if
	// that is not known. Where work is rare, nothing may have waited for most of it.
	Unproven Outage

	// nextDone holds, at a partition's number plus one, the end of its earliest wait so far that got done.
	nextDone []int64
	// open holds each partition's outage that may yet turn out to have begun earlier.
	open    []Outage
	listed  []Outage
	longest int64
}

// Add takes the wait that ends next before those that it has had. Its partition is -1 if that is not known.
func (f *Finder) Add(w Wait) {
	f.awaitDone(w)
	if w.Partition < 0 {
		return
	}
	for len(f.open) <= w.Partition {
		f.open = append(f.open, Outage{Partition: len(f.open), Record: -1})
	}
	o := &f.open[w.Partition]
	if o.Record < 0 {
		*o = Outage{Partition: w.Partition, Record: w.Record, From: w.From, To: w.To}
		return
	}
	if w.Done || w.To+retryGap < o.From {
		ended := *o
		ended.From = max(ended.From, w.To)
		f.note(ended)
		o.To = w.To
	}
	if w.From < o.From {
		o.From, o.Record = w.From, w.Record
	}
}

func (f *Finder) awaitDone(w Wait) {
	for len(f.nextDone) <= w.Partition+1 {
		f.nextDone = append(f.nextDone, f.End)
	}
	if w.Done {
		f.nextDone[0], f.nextDone[w.Partition+1] = w.To, w.To
		return
	}
	o := Outage{Partition: w.Partition, Record: w.Record, From: max(w.From, f.Start), To: f.nextDone[w.Partition+1]}
	if o.Length() > f.Unproven.Length() {
		f.Unproven = o
	}
}

func (f *Finder) note(o Outage) {
	o.From = max(o.From, f.Start)
	f.longest = max(f.longest, o.Length())
	if o.Length() >= shortestListed || f.AtLeast > 0 && o.Length() >= f.AtLeast {
		f.listed = append(f.listed, o)
	}
}

// Finish returns the outages of a tenth of a second or more, and the length of the longest of any.
func (f *Finder) Finish() (listed []Outage, longest int64) {
	for _, o := range f.open {
		if o.Record >= 0 {
			f.note(o)
		}
	}
	return f.listed, f.longest
}
