package reports

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// commandsShown bounds the runs for which a page gives a command.
const commandsShown = 5

// linker returns the link to an entry's run, or "".
type linker func(Entry) string

func noLinks(Entry) string { return "" }

func linksFrom(dir string) linker { return func(e Entry) string { return runLink(dir, e.Dir) } }

// runLink links, from dir, to the page of the run in one of its folders. A run that has no page yet, or never began,
// may still have a plan and logs, so the link is then to the folder. It is "" if even that is gone.
func runLink(dir, folder string) string {
	switch {
	case !filepath.IsLocal(folder):
		return ""
	case exists(dir, folder, reportFile):
		return href(filepath.Join(folder, reportFile))
	case exists(dir, folder):
		return href(folder) + "/"
	}
	return ""
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// commandFor returns `ordeal COMMAND` for a run's folder or a file in it, to be typed in dir. It returns "" unless the
// run has its plan.
func commandFor(dir, folder, command, file string, flags ...string) string {
	var plan struct {
		Directory string `json:"directory"`
	}
	if !filepath.IsLocal(folder) {
		return ""
	}
	text, err := os.ReadFile(filepath.Join(dir, folder, "plan.json"))
	if err != nil || json.Unmarshal(text, &plan) != nil {
		return ""
	}
	line := shell.Ordeal(plan.Directory, command, filepath.Join(folder, file), flags...)
	if plan.Directory != "" { // The reader stays in dir, for the next command.
		line = "(" + line + ")"
	}
	return escape(line)
}

const addConnection = " Add --bootstrap and your cluster's other flags."

func suitePage(dir string, s Suite, v suiteView) page {
	return page{
		Kind: "suite", Badge: badge{Sign: v.Badge.Sign, Class: v.Badge.Class}, Heading: v.Sentence,
		Date: dated(s.Started), Seed: describeSeeds(s.Entries), Body: v, Next: suiteNext(dir, v),
		Files: []link{{suiteFile, href(suiteFile)}, {junitFile, href(junitFile)}, {summaryFile, href(summaryFile)}},
	}
}

func describeSeeds(entries []Entry) string {
	var seeds []int64
	for _, e := range entries {
		if seed := e.seed(); seed != nil && e.Source != FromEarlierNight {
			seeds = append(seeds, *seed)
		}
	}
	seeds = slices.Compact(slices.Sorted(slices.Values(seeds)))
	switch last := len(seeds) - 1; {
	case last < 0:
		return ""
	case last == 0:
		return fmt.Sprint(seeds[0])
	case seeds[last]-seeds[0] == int64(last):
		return fmt.Sprintf("%d to %d", seeds[0], seeds[last])
	}
	return "each run's is in its row"
}

func suiteNext(dir string, v suiteView) (next []nextStep) {
	entries := v.SurprisesFirst()
	some := func(o outcome) bool {
		return slices.ContainsFunc(entries, func(e entryView) bool { return e.outcome == o })
	}
	offer := func(e entryView, why, command string) {
		if e.run != nil && e.result.Cluster.Shared {
			why += addConnection
		}
		if command != "" {
			next = append(next, nextStep{why, command})
		}
	}
	for _, e := range entries {
		if e.outcome.surprising() && len(next) < commandsShown {
			why := fmt.Sprintf("From this folder, run %s again with the same plan. Does it end the same way?",
				joined(" @", e.Name, e.Kafka))
			offer(e, why, commandFor(dir, e.dir, "replay", ""))
		}
	}
	switch {
	case some(missing):
		next = append(next, nextStep{
			"Put what is missing below this folder, or run it again. Then write this page again.", "ordeal report .",
		})
	case some(notRun):
		next = append(next, nextStep{"The suite was stopped or is still going. If it was killed, this adds the runs " +
			"that were under way. Only a new ordeal verify makes the others.", "ordeal report ."})
	}
	next = append(next, afterSkips(v)...)
	if at := slices.IndexFunc(entries, func(e entryView) bool { return e.outcome == passed }); at >= 0 && next == nil {
		e := entries[at]
		offer(e, "A pass covers only the faults that its run had. From this folder, search for others that break "+
			e.Name+".", commandFor(dir, e.dir, "hunt", "scenario.yaml", append([]string{"--for", "30m"},
			e.result.Rerun...)...))
	}
	for _, e := range entries {
		if next == nil {
			offer(e, "From this folder, run "+e.Name+" again with the same plan.", commandFor(dir, e.dir, "replay", ""))
		}
	}
	if next == nil {
		next = []nextStep{{"No run's folder is here. To see what this machine can run:", "ordeal doctor"}}
	}
	return next
}

// afterSkips offers real Kafka unless the suite had it, in which case a client or the version was in the way.
func afterSkips(v suiteView) []nextStep {
	args := []string{"verify"}
	for _, e := range v.Skipped() {
		if !slices.Contains(args[1:], e.scenario) {
			args = append(args, e.scenario)
		}
	}
	if len(args) == 1 {
		return nil
	}
	why := "Test what was skipped on real Kafka."
	hadBrokers := func(e entryView) bool { return e.result != nil && e.result.Cluster.Replicates }
	if slices.ContainsFunc(v.Entries, hadBrokers) {
		why = "Test what was skipped, with the default client and version unless its row says otherwise."
	}
	return []nextStep{{
		why + " For a scenario of your own, give its file.", shell.OrdealIn("", append(args, "--cluster", "docker")...),
	}}
}
