package cause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// errorName matches Kafka's name for an error in the proof of a fault that injects it.
var errorName = regexp.MustCompile(`\b[A-Z]+(?:_[A-Z]+)+\b`)

// injecting returns the firings up to a time that gave a client an error which the text names.
func (e evidence) injecting(text string, until float64) []checker.Firing {
	return slices.DeleteFunc(e.FiringsDuring(0, until), func(f checker.Firing) bool {
		name := errorName.FindString(f.Proof)
		return name == "" || !strings.Contains(text, name)
	})
}

// gaveUp explains a send that failed, or a client that died.
func (e evidence) gaveUp() *Explanation {
	firings := e.injecting(e.Summary, e.Time)
	if len(firings) == 0 {
		return nil
	}
	last := firings[len(firings)-1]
	return because("A fault gave the client %s, and the client did not get over it.", errorName.FindString(last.Proof)).
		through(last)
}
