package jvm

import (
	"slices"
	"testing"
)

func TestTheStackFlagIsOnlyWhereTheJVMAcceptsIt(t *testing.T) {
	for architecture, want := range map[string]bool{"amd64": true, "arm64": false} {
		if got := slices.Contains(Flags(architecture), "-XX:StackShadowPages=10"); got != want {
			t.Errorf("%s: %v", architecture, got)
		}
	}
}

func TestNodesReadTheArchiveWhereItIsWritten(t *testing.T) {
	const flag = "-XX:SharedArchiveFile=" + ArchivePath
	if !slices.Contains(ArchiveArguments("amd64", "list"), flag) || !slices.Contains(Flags("amd64"), flag) {
		t.Errorf("%s is missing", flag)
	}
	if slices.Contains(TrainingFlags("amd64", "list"), flag) {
		t.Error("a JVM in training uses an archive")
	}
}

func TestMergedClassListsHoldEachUsableClassOnce(t *testing.T) {
	merged := MergeClassLists(map[string][]byte{
		"1": []byte("a/A id: 0\nb/B id: 1 super: 0 source: b.jar\nc/Cut"),
		"2": []byte("d/D id: 0\na/A id: 1\n"),
	})
	if string(merged) != "a/A\nd/D\n" {
		t.Errorf("%q", merged)
	}
}
