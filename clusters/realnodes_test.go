package clusters

import "testing"

func TestAnImageOfAnotherReleaseIsTold(t *testing.T) {
	for versions, want := range map[[2]string]bool{
		{"4.0.1", "4.3.1"}: true, {"3.9.1", "4.0.0-SNAPSHOT"}: true, {"4.0.1", "4.0.0"}: false,
		{"", "4.3.1"}: false, {"4.3.1", ""}: false, {"3.9.1", "7.9.0-ccs"}: false,
	} {
		if got := otherRelease(versions[0], versions[1]); got != want {
			t.Errorf("%q: got %v", versions, got)
		}
	}
}
