package reports

import "fmt"

func suitePage(s Suite, v suiteView) page {
	return page{
		Kind: "suite", Badge: badge{Sign: v.Badge.Sign, Class: v.Badge.Class}, Heading: v.Sentence,
		Date: dated(s.Started), Seed: fmt.Sprint(s.Seed), Body: v,
		Files: []link{{suiteFile, href(suiteFile)}, {junitFile, href(junitFile)}, {summaryFile, href(summaryFile)}},
	}
}
