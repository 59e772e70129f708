package archive

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/reports"
)

func TestRunsThatWereKilledSideBySideFindTheirOwnEntries(t *testing.T) {
	root := t.TempDir()
	folders := []string{"", "keyed-4.3.1-seed-1", "keyed-4.3.1-seed-2", "keyed-slow-4.3.1-seed-1"}
	var s reports.Suite
	for _, planned := range [][2]string{
		{"keyed", "4.0.1"}, {"keyed", "4.3.1"}, {"keyed", "4.3.1"}, {"keyed-slow", "4.3.1"},
	} {
		e := entry(planned[0], 's')
		e.Kafka = planned[1]
		s.Entries = append(s.Entries, e)
	}
	store(t, root, s)
	for _, folder := range folders[1:] {
		must(t, os.Mkdir(filepath.Join(root, folder), 0o777))
		must(t, os.WriteFile(filepath.Join(root, folder, "history.ordeal"), nil, 0o666))
	}
	found, err := search(root)
	must(t, err)
	for i, e := range found.parts[0].Entries {
		if e.Dir != folders[i] {
			t.Errorf("%s on %s has the folder %q, not %q", e.Scenario, e.Kafka, e.Dir, folders[i])
		}
	}
}
