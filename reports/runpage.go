package reports

import (
	"io"

	"github.com/ordeal-harness/ordeal/checker"
)

type runPage struct {
	runView
	Figures     []*figure
	Performance performanceView
}

func writeRunPage(w io.Writer, r *checker.Result, files []link, again *rerunView) error {
	plots, err := figures(r.Timeline, r.Faults)
	if err != nil {
		return err
	}
	v := viewRun(r)
	p := page{
		Kind: "run", Badge: v.Badge, Heading: v.Name, Seed: v.Seed, Files: files,
		Body: runPage{v, plots, viewPerformance(r)},
	}
	if again != nil {
		why := "Run it again from this folder, with the same plan though not the same timing."
		if again.Shared {
			why += " Add --bootstrap and your cluster's other flags."
		}
		p.Next = append(p.Next, nextStep{why, again.Command})
	}
	return p.write(w)
}
