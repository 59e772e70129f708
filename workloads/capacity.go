package workloads

import "github.com/ordeal-harness/ordeal/workloads/internal/capacity"

// Site is where a workload is to run: its cluster's size, and the duration of the load.
type Site = capacity.Site

// Exceeds says why the workload would need more memory or open files than this process may use, or
// returns "".
func (c Config) Exceeds(site Site) string {
	producers, groups := c.resolved()
	w := capacity.Workload{
		Site: site, Producers: producers, RecordSize: producers.Shared().RecordSize, Groups: groups, Topics: 1,
	}
	if c.Application != nil {
		w.RecordSize = max(len(c.stages(anyRun)[0].Application.Record), w.RecordSize)
		w.Topics = len(c.Topics("any"))
	}
	for _, g := range groups {
		if g.Output != "" {
			w.Topics++
		}
	}
	if err := w.Check(); err != nil {
		return err.Error()
	}
	return ""
}
