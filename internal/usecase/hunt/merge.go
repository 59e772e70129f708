package hunt

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
)

// Merge writes in h.Dir the summary of the hunts in these folders of it, which were its shards or attempts at them.
// Every run counts, so no attempt takes back another's finding. failure says why a shard is not whole, or is nil.
func (h *Hunt) Merge(folders []string, failure error) (*Summary, error) {
	all := h.newSummary()
	all.Finished = failure == nil
	if failure != nil {
		all.Error = failure.Error()
	}
	var problems error
	for _, folder := range folders {
		part, err := readShard(h.Dir, folder)
		if err != nil {
			problems = errors.Join(problems, err)
			continue
		}
		if all.Errors == 0 && part.Errors > 0 { // the page links to it there
			_ = os.CopyFS(filepath.Join(h.Dir, "error"), os.DirFS(filepath.Join(h.Dir, folder, "error")))
		}
		all.add(part)
	}
	if problems != nil {
		all.Finished, all.Error = false, errors.Join(failure, problems).Error()
	}
	return all, errors.Join(failure, problems, all.save(h.Dir))
}

// readShard gives folders by their path from root. A shard that was lost may have a finding that it had not listed yet.
func readShard(root, folder string) (*reports.Hunt, error) {
	dir := filepath.Join(root, folder)
	part, err := reports.ReadHunt(dir)
	if errors.Is(err, fs.ErrNotExist) {
		part = &reports.Hunt{}
	} else if err != nil {
		return nil, err
	}
	kept, _ := fs.Glob(os.DirFS(dir), "finding-*") // it fails only on a malformed pattern
	for _, name := range kept {
		anomalies := run.Violations(reports.ReadResult(filepath.Join(dir, name)))
		listed := slices.ContainsFunc(part.Findings, func(f *reports.Finding) bool { return f.Dir == name })
		if !listed && len(anomalies) > 0 {
			part.Runs++
			part.Findings = append(part.Findings, &reports.Finding{
				Anomalies: anomalies, Dir: name, Seconds: part.Seconds, Runs: 1,
			})
		}
	}
	for _, f := range part.Findings {
		f.Dir = filepath.Join(folder, f.Dir)
		f.Result = reports.ReadResult(filepath.Join(root, f.Dir))
	}
	for _, p := range part.Problems {
		for i := range p.Dirs {
			p.Dirs[i] = filepath.Join(folder, p.Dirs[i])
		}
	}
	return part, nil
}

// add takes in a shard. Shards do not tell which states they reached, so States is the most that one did, and
// LastNewState is as far from the end as in the shard where it was nearest.
func (s *Summary) add(part *reports.Hunt) {
	if part.Runs == 0 {
		return
	}
	sinceNewState := part.Runs - part.LastNewState
	if s.Runs > 0 {
		sinceNewState = min(sinceNewState, s.Runs-s.LastNewState)
	}
	s.Runs += part.Runs
	s.LastNewState = s.Runs - sinceNewState
	s.States = max(s.States, part.States)
	s.Seconds = max(s.Seconds, part.Seconds)
	s.Passed += part.Passed
	s.Inconclusive += part.Inconclusive
	s.Errors += part.Errors
	s.Acked += part.Acked
	s.Host = cmp.Or(s.Host, part.Host)
	if len(s.Risks) == 0 {
		s.Risks = part.Risks
	}
	s.Problems = append(s.Problems, part.Problems...)
	for _, f := range part.Faults {
		total := s.fault(f.Kind)
		total.Runs += f.Runs
		total.Fired += f.Fired
		total.Landings += f.Landings
		total.Exposed += f.Exposed
	}
	for _, f := range part.Findings {
		if known := s.covering(f.Anomalies, f.Client); known != nil {
			known.Runs += f.Runs
		} else {
			s.Findings = append(s.Findings, f)
		}
	}
}
