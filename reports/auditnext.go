package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// auditNext lists what to do after an audit. hasPatch says that the patch is in its folder.
func auditNext(dir string, a *Audit, hasPatch bool) (next []nextStep) {
	r := a.record
	byHand := r.Change
	if hasPatch {
		next = append(next, nextStep{"From this folder, apply the patch.", shell.GitApply(r.Patch.Dir, r.Patch.File)})
		byHand = slices.DeleteFunc(slices.Clone(byHand), func(c auditChange) bool { return c.File != "" })
	}
	if len(byHand) > 0 {
		next = append(next, nextStep{Why: "Change by hand: " + strings.Join(changeLines(byHand), "; ") + "."})
	}
	again, command := "", r.Command
	switch {
	case r.CommandAfter != "":
		again, command = "Audit the changed files.", r.CommandAfter
		if command != r.Command {
			again += " The new flags stand for the changes that are in no file."
		}
	case len(r.Change) > 0:
		again = "Audit the changed files. Say what is in no file with --topic, or with the flags of the assumptions."
	case a.First.Verdict == checker.Violation:
		again = "No change to the settings is known to mend this. From this folder, reduce the run to a short scenario."
		return append(next, nextStep{again, commandFor(dir, ".", "shrink", "")})
	case a.First.Verdict == checker.Inconclusive:
		again = "Deal with the reasons at the top, and audit again."
	case len(r.HangsOn) > 0:
		again = "Check the assumptions on which the answer hangs. If one is wrong, add its flag and audit again."
	}
	if again != "" {
		next = append(next, nextStep{again, command})
	}
	if command == "" && again != "" || a.First.Verdict == checker.Pass || r.Rest != nil {
		next = append(next, nextStep{"Start a scenario that tests your service itself.", "ordeal init"})
	}
	return next
}

// changeLines words each change with the place where it is made.
func changeLines(changes []auditChange) (lines []string) {
	for _, c := range changes {
		lines = append(lines, c.Text+" in "+cmp.Or(c.File, "the "+c.Role))
	}
	return lines
}
