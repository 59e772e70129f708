package clusters

import (
	"fmt"
	"regexp"
	"strings"
)

// DefaultKafka is the version that runs when none is asked for.
const DefaultKafka = "4.3.1"

// testedVersions are those that the catalogue has run on.
const testedVersions = "3.9.1, 4.0.1, 4.3.1, 4.4.0"

// supported matches a release of any line from the oldest tested one to the newest.
var supported = regexp.MustCompile(`^(3\.9|4\.[0-4])\.\d{1,2}$`)

// Version returns the full version that the user means. A line such as "4.0" stands for its tested release.
func Version(asked string) (string, error) {
	version := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(asked)), "v")
	for tested := range strings.SplitSeq(testedVersions, ", ") {
		if version == tested[:strings.LastIndexByte(tested, '.')] {
			return tested, nil
		}
	}
	if !supported.MatchString(version) {
		return "", fmt.Errorf("unknown Kafka version %q; the versions known to work are %s, and --image runs any other",
			asked, testedVersions)
	}
	return version, nil
}

func isKafka3(version string) bool { return strings.HasPrefix(version, "3.") }
