package jvm

import (
	"maps"
	"slices"
	"strings"
)

// MergeClassLists joins the lists of several JVMs. It drops the ids, which clash between lists, the
// classes of custom loaders, which need those ids, and a last line that a kill cut short.
func MergeClassLists(lists map[string][]byte) []byte {
	var merged []byte
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		for line := range strings.Lines(string(lists[name])) {
			line, complete := strings.CutSuffix(line, "\n")
			if !complete || strings.Contains(line, " source: ") {
				continue
			}
			line, _, _ = strings.Cut(line, " id: ")
			if !seen[line] {
				seen[line] = true
				merged = append(merged, line+"\n"...)
			}
		}
	}
	return merged
}
