package capacity

import "github.com/ordeal-harness/ordeal/internal/util/memory"

const (
	// smallBytes bounds the records of a small run. Each takes checkOverhead more while its history is checked.
	smallBytes    = 64 << 20
	checkOverhead = 100
	// smallMemory and smallFiles are what a small run is allowed in all.
	smallMemory = 2 * smallBytes
	smallFiles  = 400
)

// IsSmall says whether a run with so many records can count on the memory that SmallRuns sets aside for it.
func IsSmall(records float64, recordSize int) bool {
	return records*float64(recordSize+checkOverhead) <= smallBytes
}

// SmallRuns returns how many small runs fit this process at once, from 1 up to wanted. Together they stay within the
// budget that Watch gives to one, so that none is ended for what the others use.
func SmallRuns(wanted int) int {
	budget := memory.HalfOfFree()
	most := min(wanted, fileLimit()/smallFiles)
	runs := 1
	for runs < most && budget.Check(int64(runs+1)*smallMemory) == nil {
		runs++
	}
	return runs
}
