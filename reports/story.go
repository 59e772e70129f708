package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/reports/internal/cause"
)

// The most faults, changes of leader or owner, and steps of a service that a story lists.
const (
	mostFaults  = 6
	mostChanges = 6
	mostOfTrail = 16
)

// story is what happened to an example's records, and around them, in the order of time.
type story struct {
	Steps []step
	// Ending says what never happened, for a record that is missing.
	Ending string
	// LeftOut counts what happened in the same span and is not among the Steps.
	LeftOut string
	// from and to span the records' own steps, and the change that took one away.
	from, to float64
	// firings are those among the Steps.
	firings []checker.Firing
	places  placeNames
	digits  int
}

type step struct {
	time float64
	// Label says what sort of step it is, and Class is "record", "service", "fault" or "cluster".
	Label, Class, Text string
}

// Time writes a step's time.
func (s story) Time(of step) string { return fmt.Sprintf("%.*f s", s.digits, of.time) }

// HasFaults says whether a step is a fault.
func (s story) HasFaults() bool { return len(s.firings) > 0 }

func tell(r *checker.Result, x *cause.Explanation, records []followed) story {
	s := story{from: x.Example.Time, to: x.Example.Time, digits: digits(records)}
	s.places = namePlaces(r, records)
	for _, f := range records {
		s.addRecord(f, len(x.Example.Trail) > 0)
	}
	trail, skipped := ends(x.Example.Trail, mostOfTrail)
	for _, t := range trail {
		label, text := describeStep(t)
		s.add(&t.Time, label, "service", text)
	}
	changes := s.addChanges(r, x, inLogs(records))
	faults := s.addFaults(r, x)
	slices.SortStableFunc(s.Steps, func(a, b step) int { return cmp.Compare(a.time, b.time) })
	s.LeftOut = joined(", ", some(faults, "other fault firing"), some(changes, "other change")+
		when(changes > 0, " of leader or owner"), some(skipped, "other step")+when(skipped > 0, " of the service"))
	if len(records) > 0 {
		s.Ending = escape(ending(x, records[0]))
	}
	return s
}

// ends keeps the first and the last of too many, and counts those between.
func ends[T any](all []T, most int) (kept []T, leftOut int) {
	if len(all) <= most {
		return all, 0
	}
	return slices.Concat(all[:most/2], all[len(all)-most/2:]), len(all) - most
}

// add ignores a step that has no time.
func (s *story) add(time *float64, label, class, text string) {
	if time == nil {
		return
	}
	// One event makes one step, but a record that is in an example twice brings its send twice.
	if next := (step{*time, label, class, escape(text)}); !slices.Contains(s.Steps, next) {
		s.Steps = append(s.Steps, next)
	}
	if class != "fault" {
		s.from = min(s.from, *time)
		s.to = max(s.to, *time)
	}
}

// addRecord leaves what follows the send to a service's trail, if there is one.
func (s *story) addRecord(f followed, hasTrail bool) {
	first := f.first()
	name := f.name()
	s.add(first.Sent, "Send", "record", cmp.Or(first.Producer, "a producer")+" sends "+name)
	if hasTrail {
		return
	}
	s.add(first.Acked, "Ack", "record", name+" is acknowledged")
	from := func(r checker.Record) string {
		if r.Offset < 0 {
			return ""
		}
		return fmt.Sprintf(", from offset %d of %s", r.Offset, s.places.of(partitionOf(r)))
	}
	if f.Origin != nil {
		s.add(first.Polled, "Poll", "record", cmp.Or(first.Consumer, "a consumer")+" polls "+name+from(first))
		s.add(f.Sent, "Send", "record",
			fmt.Sprintf("%s passes %s on to %s, as record %d", f.Producer, name, f.Topic, f.ID))
		name += fmt.Sprintf(" (as record %d)", f.ID)
	}
	consumer := cmp.Or(f.Consumer, "a consumer")
	switch {
	case f.Processed == nil:
		s.add(f.Polled, "Poll", "record", consumer+" polls "+name+from(f.Record))
	case f.unordered:
		s.add(f.Processed, "Effect", "record", "Ordeal finds an effect of "+name+", which may be older")
	default:
		s.add(f.Processed, "Effect", "record", consumer+" processes "+name+from(f.Record))
	}
}

func describeStep(t causes.Step) (label, text string) {
	at := *cmp.Or(t.At, &causes.Place{})
	place := fmt.Sprintf("offset %d of partition %d", at.Offset, at.Partition)
	outcome := map[string]string{"failed": "fails", "unknown": "gets no answer"}[t.Outcome] +
		when(t.Error != "", " ("+t.Error+")")
	switch t.Kind {
	case causes.StepInput:
		return "Input", fmt.Sprintf("record %d is at %s of %s", t.Record, place, at.Topic)
	case causes.StepEffect:
		where := t.Effect + when(t.At != nil, ", at "+place)
		if t.Call > 0 {
			return "Effect", fmt.Sprintf("call %d of %s is for record %d", t.Call, t.Effect, t.Record)
		}
		if t.Process != "" {
			return "Effect", fmt.Sprintf("%s writes an effect of record %d to %s", t.Process, t.Record, where)
		}
		return "Effect", fmt.Sprintf("Ordeal sees an effect of record %d in %s", t.Record, where)
	case causes.StepFound:
		return "Effect", fmt.Sprintf("Ordeal finds an effect of record %d, which may be older, in %s",
			t.Record, t.Effect)
	case causes.StepCommit:
		commit := place + when(t.Transactional, " in a transaction")
		if t.Outcome != "" {
			return "Commit", fmt.Sprintf("%s sends a commit of %s, which %s", t.Process, commit, outcome)
		}
		return "Commit", t.Process + " commits " + commit
	case causes.StepFailedSend:
		return "Send", fmt.Sprintf("a batch of outputs from %s %s, and is not sent again", t.Process, outcome)
	case causes.StepCrash:
		return "Process", t.Process + " crashes"
	case causes.StepTerminate:
		return "Process", t.Process + " gets SIGTERM"
	case causes.StepEvicted:
		return "Process", t.Process + " has been dropped from the group"
	}
	return "Step", string(t.Kind)
}

func ending(x *cause.Explanation, f followed) string {
	switch x.Kind {
	case "lost-write":
		return f.name() + " is not in the log"
	case "unseen":
		return "nobody has read " + f.name()
	case "lost-delivery":
		return f.name() + " has had no effect" + when(x.Example.Effect != "", " in "+x.Example.Effect)
	}
	return ""
}

// addChanges lists what became of the records' partitions, and returns how many changes it left out.
func (s *story) addChanges(r *checker.Result, x *cause.Explanation, copies []checker.Record) (leftOut int) {
	// What takes a record away comes after the last that was seen of it.
	last := s.to
	awaited := map[string]func(checker.Change) bool{
		"lost-write": func(c checker.Change) bool {
			return c.Group == "" && c.Leader >= 0 && c.Leader != leaderAt(r, c, last)
		},
		"lost-delivery": func(c checker.Change) bool { return c.Group != "" && c.Owner != "" },
	}[x.Kind]
	var during, after []checker.Change
	for _, c := range r.Timeline.Changes {
		samePartition := func(r checker.Record) bool { return partitionOf(r) == partition{c.Topic, c.Partition} }
		switch {
		case c.Time < s.from, c.Group != "" && c.Group != x.Example.Group, !slices.ContainsFunc(copies, samePartition):
		case c.Group == "" && isFirstSample(r, c):
		case c.Time <= last:
			during = append(during, c)
		case awaited != nil && awaited(c):
			during = slices.Concat(during, after, []checker.Change{c})
			awaited = nil
		case awaited != nil:
			after = append(after, c)
		}
	}
	if awaited != nil { // nothing came to replace them, but a crash may be among these
		during = append(during, slices.DeleteFunc(after, func(c checker.Change) bool {
			return c.Group == "" && x.Kind != "lost-write"
		})...)
	}
	during, leftOut = ends(during, mostChanges)
	for _, c := range during {
		label := map[bool]string{true: "Leader", false: "Owner"}[c.Group == ""]
		s.add(&c.Time, label, "cluster", describeChange(c, s.places.of(partition{c.Topic, c.Partition})))
	}
	return leftOut
}

// addFaults lists the firings that the cause rests on, those that were on at the example's time, and then those nearest
// to a step. A send does not count, since a record may wait through many faults before anything goes wrong. It returns
// how many it left out.
func (s *story) addFaults(r *checker.Result, x *cause.Explanation) (leftOut int) {
	others := slices.DeleteFunc(r.FiringsDuring(0, s.to), func(f checker.Firing) bool {
		return f.End < s.from && !f.Has(history.AddsPartitions) || containsFiring(x.Firings, f)
	})
	distance := func(f checker.Firing) float64 {
		if f.Start <= x.Example.Time && x.Example.Time <= f.End {
			return -1
		}
		nearest := math.Inf(1)
		for _, step := range s.Steps {
			if step.Label != "Send" && step.Label != "Ack" && step.Label != "Input" {
				nearest = min(nearest, max(0, f.Start-step.time, step.time-f.End))
			}
		}
		return nearest
	}
	slices.SortStableFunc(others, func(a, b checker.Firing) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(b.Start, a.Start))
	})
	blamed, more := ends(x.Firings, mostFaults)
	all := slices.Concat(blamed, others)
	s.firings = all[:min(len(all), mostFaults)]
	for _, f := range s.firings {
		name := f.Kind + when(f.End-f.Start >= 0.05, fmt.Sprintf(", until %.3f s", f.End))
		if f.Target == "" && f.Proof != "" { // What its proof tells of may come after the next few steps.
			s.add(&f.Start, "Fault", "fault", fmt.Sprintf("%s begins; by %.3f s, %s", f.Kind, f.End, f.Proof))
		} else {
			s.add(&f.Start, "Fault", "fault", joined(": ", name, f.Target))
		}
	}
	return len(all) - len(s.firings) + more
}

// isFirstSample says whether a partition's leader is seen for the first time, which is no election.
func isFirstSample(r *checker.Result, of checker.Change) bool {
	return !slices.ContainsFunc(r.Timeline.Changes, func(c checker.Change) bool {
		return c.Time < of.Time && c.Group == "" && c.Topic == of.Topic && c.Partition == of.Partition
	})
}

// leaderAt returns the last known leader of a change's partition at a time.
func leaderAt(r *checker.Result, of checker.Change, time float64) (leader int32) {
	for _, c := range r.Timeline.Changes {
		if c.Time <= time && c.Group == "" && c.Topic == of.Topic && c.Partition == of.Partition && c.Leader >= 0 {
			leader = c.Leader
		}
	}
	return leader
}

func describeChange(c checker.Change, name string) string {
	switch {
	case c.Group == "" && c.Leader < 0:
		return name + " has no leader"
	case c.Group == "":
		return fmt.Sprintf("broker %d leads %s", c.Leader, name) +
			when(len(c.ISR) > 0, ", with "+cause.ListNodes(c.ISR)+" in sync")
	case c.Crashed:
		return "the owner of " + name + " crashes"
	case c.Owner == "":
		return "a rebalance takes " + name + " from its owner"
	}
	return "a rebalance gives " + name + " to " + c.Owner
}
