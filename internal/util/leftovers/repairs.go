package leftovers

import "strings"

// unrepaired begins the note of a fault command that is in force. Its repair follows.
const unrepaired = "unrepaired "

// NotePendingRepair notes a repair that is due, so that it can be named if this process dies first.
func NotePendingRepair(repair string) (done func(), err error) { return Note(unrepaired + repair) }

// PendingRepairs returns the repairs that dead processes did not make. They stay owed unless forget is set.
func PendingRepairs(forget bool) []string {
	repairs := []string{}
	Sweep(func(note string) bool {
		repair, owed := strings.CutPrefix(note, unrepaired)
		if owed {
			repairs = append(repairs, repair)
		}
		return owed && forget
	})
	return repairs
}

// Reminder tells a person of an owed repair.
func Reminder(repair string) string {
	return "a run died before it repaired a command fault, so the cluster may still be broken. " +
		"Run its repair, and then `ordeal clean`:\n  " + repair
}
