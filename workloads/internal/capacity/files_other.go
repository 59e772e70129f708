//go:build !unix

package capacity

import "math"

func fileLimit() int { return math.MaxInt32 }

func outOfFiles() bool { return false }
