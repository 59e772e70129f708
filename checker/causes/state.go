package causes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// A final value does not say which records went into it, so a cause is tested by arithmetic: it must give exactly the
// value that was found, for the example's key and for most other wrong keys. Chance does that for one key, and not for
// most.

// maxSums bounds the values that one key is tested against. So many would fit any.
const maxSums = 4096

// account is one key's records in the input, and its final value.
type account struct {
	partition int32
	records   []input
	// amounts holds what each record adds.
	amounts         []int64
	found, expected int64
}

// wrongState explains the wrong final value of a record's key.
func (s *stage) wrongState(record int) *Cause {
	accounts := s.wrongAccounts()
	own := accounts[history.Name(s.Sends.Key.At(record))]
	if own == nil {
		return nil
	}
	for _, explain := range []func(*account) *Cause{s.stateLost, s.addedAgain} {
		cause := explain(own)
		fits := 0
		for other := range maps.Values(accounts) {
			if cause != nil && explain(other) != nil {
				fits++
			}
		}
		if 3*fits >= 2*len(accounts) {
			return cause
		}
	}
	return nil
}

func (s *stage) wrongAccounts() map[history.Name]*account {
	accounts := map[history.Name]*account{}
	if s.effect.State != history.StateSum && s.effect.State != history.StateCount {
		return accounts
	}
	for partition, inputs := range s.inputs {
		for _, in := range inputs {
			key := history.Name(s.Sends.Key.At(in.record))
			state := s.group.State[key]
			if state == nil {
				continue
			}
			if accounts[key] == nil {
				accounts[key] = &account{partition: partition, found: state.Value}
			}
			amount := int64(1)
			if s.effect.State == history.StateSum {
				amount = s.Sends.Value.At(in.record)
			}
			accounts[key].add(in, amount)
		}
	}
	maps.DeleteFunc(accounts, func(_ history.Name, a *account) bool { return a.found == a.expected })
	return accounts
}

func (a *account) add(in input, amount int64) {
	a.records = append(a.records, in)
	a.amounts = append(a.amounts, amount)
	a.expected += amount
}

// sum adds up the records from one offset up to another.
func (a *account) sum(from, to int64) (sum int64) {
	for i, in := range a.records {
		if from <= in.offset && in.offset < to {
			sum += a.amounts[i]
		}
	}
	return sum
}

// stateLost tests whether the value is what the key's last process added up by itself: since it last got the
// partition, or in all the turns that it had.
func (s *stage) stateLost(a *account) *Cause {
	last := s.cover(position{place{partition: a.partition}, a.records[len(a.records)-1].offset}, history.OK)
	if last == nil {
		return nil
	}
	var stored, turnBegan, thisTurn, allTurns, uncommitted int64
	var before history.Name
	for _, e := range between(s.offsets[a.partition], 0, last.Began) {
		added := a.sum(stored, e.Offset)
		switch {
		case e.Outcome != history.OK && e.Client == last.Client:
			uncommitted += added
		case e.Outcome != history.OK || e.Offset <= stored:
		case e.Client == last.Client:
			thisTurn += added
			allTurns += added
			stored = e.Offset
		default:
			before = e.Client
			thisTurn = 0
			stored = e.Offset
			turnBegan = stored
		}
	}
	if before == 0 || !slices.Contains([]int64{thisTurn, allTurns, allTurns + uncommitted}, a.found) {
		return nil
	}
	fate := "lost the partition"
	if p := s.processes[before]; p.crashed != nil {
		fate = "crashed"
	} else if p.terminated != nil {
		fate = "was stopped"
	}
	return s.because(StateLost, before, "had committed up to offset %d of partition %d and then %s; "+
		"the final value is just what %s added up by itself, so the state before that was lost.",
		turnBegan, a.partition, fate, s.Text(last.Client))
}

// addedAgain tests whether the surplus is made of records that were uncommitted when a process was interrupted. Each
// time, any number of the first of them may have been added already.
func (s *stage) addedAgain(a *account) *Cause {
	// Each surplus that is possible so far, with the first interruption that it needs.
	surpluses := map[int64]*facts.Event{0: nil}
	for i := 0; i < len(a.records) && len(surpluses) < maxSums; i++ {
		for _, step := range s.firstUncommittedAt(a, i) {
			before := maps.Clone(surpluses)
			var added int64
			for j := i; j < len(a.records) && s.sentAt(a.records[j].record) < step.Time; j++ {
				added += a.amounts[j]
				for surplus, first := range before {
					if _, known := surpluses[surplus+added]; !known {
						surpluses[surplus+added] = cmp.Or(first, step)
					}
				}
			}
		}
	}
	step := surpluses[a.found-a.expected]
	if step == nil || len(surpluses) >= maxSums {
		return nil
	}
	return s.because(RepeatedBeforeCommit, step.Client, "%s with records of partition %d added to the state and "+
		"not yet committed; the surplus of %d is just what such records add a second time.",
		s.describeStep(step), a.partition, a.found-a.expected)
}

// firstUncommittedAt returns the interruptions at which a record was its key's first that awaited a commit.
func (s *stage) firstUncommittedAt(a *account, index int) (steps []*facts.Event) {
	committedAt := func(i int) *facts.Event {
		return s.cover(position{place{partition: a.partition}, a.records[i].offset}, history.OK)
	}
	from := s.sentAt(a.records[index].record)
	if index > 0 {
		previous := committedAt(index - 1)
		if previous == nil {
			return nil
		}
		from = max(from, previous.Began)
	}
	own := committedAt(index)
	for _, e := range s.steps {
		awaited := own == nil || e.Time < own.Began || own.Client != e.Client && e.Time-recordingLag < own.Began
		crashed := s.processes[e.Client].crashed
		sameAsCrash := e.Type != history.Crash && crashed != nil && (crashed.Time-e.Time).Abs() < promptly
		if s.members[e.Client] && s.weight(e) > 1 && from <= e.Time && awaited && !sameAsCrash {
			steps = append(steps, e)
		}
	}
	return steps
}
