package main

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionNamesTheCommit(t *testing.T) {
	clone := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}}
	for _, test := range []struct {
		version  string
		settings []debug.BuildSetting
		want     string
	}{
		{"v1.2.0", clone, "0123456789ab"},
		{"v0.0.0-20260102030405-ba9876543210", nil, "ba9876543210"},
		{"v1.2.1-0.20260102030405-ba9876543210", nil, "ba9876543210"},
		{"v1.2.0", nil, ""},
		{"(devel)", nil, ""},
	} {
		info := &debug.BuildInfo{Main: debug.Module{Version: test.version}, Settings: test.settings}
		if got := commitOf(info); got != test.want {
			t.Errorf("%s: the commit is %q, not %q", test.version, got, test.want)
		}
	}
}
