package reports

import (
	"regexp"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// rerun returns the command that repeats a run's plan from its folder, or "".
func rerun(r *checker.Result) string {
	flags := r.Rerun
	if len(flags) == 0 {
		return ""
	}
	command, harmless := "ordeal run ./scenario.yaml", regexp.MustCompile(`^[\w./:@=,-]+$`)
	for _, flag := range plainAll(flags) {
		if !harmless.MatchString(flag) {
			flag = "'" + strings.ReplaceAll(flag, "'", `'\''`) + "'"
		}
		command += " " + flag
	}
	return command
}
