package jvm

import (
	_ "embed" // for the class
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// ownClock is compiled beforehand, since an image has no compiler. .ci/java-classes makes it, and lint compares it with
// its source.
//
//go:embed clock/OwnClock.class
var ownClock []byte

const skewName = "/skew"

// ClockFiles returns what WithOwnClock needs in a folder, with a clock that is right.
func ClockFiles(dir string) protocol.Files {
	files := SkewFile(dir, 0)
	files[dir+"/OwnClock.class"] = ownClock
	return files
}

// SkewFile returns the file that sets such a clock ahead.
func SkewFile(dir string, skew time.Duration) protocol.Files {
	return protocol.Files{dir + skewName: fmt.Appendln(nil, skew.Milliseconds())}
}

// WithOwnClock returns the class path and the arguments that start Kafka on the clock in a folder. The folder comes
// last in the path, so the class-data archive still fits.
func WithOwnClock(dir string, arguments []string) []string {
	arguments = slices.Clone(arguments)
	arguments[slices.Index(arguments, "kafka.Kafka")] = "OwnClock"
	return append([]string{"-cp", ClassPath + ":" + dir, "-Dordeal.skew=" + dir + skewName}, arguments...)
}
