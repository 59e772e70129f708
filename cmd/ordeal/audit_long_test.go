//go:build long && unix

package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// imitated audits on the embedded cluster. That cannot lose a write, so an unsafe case may be inconclusive.
func (c auditCase) imitated(t *testing.T, command []string) outcome {
	o := invoke(t.Context(), embedded(t, slices.Concat(command, []string{"--imitate"})...)...)
	codes := []int{0}
	if c.Open != nil {
		codes = []int{1}
	}
	if slices.Contains(c.Open, "lost-write") {
		codes = []int{1, 3}
	}
	if !slices.Contains(codes, o.code) {
		t.Fatalf("exit %d, want one of %v\n%s%s", o.code, codes, o.stdout, o.stderr)
	}
	return o
}

func TestAuditOfEachCase(t *testing.T) {
	for _, c := range auditCases(t) {
		if c.Refused == nil {
			t.Run(c.File, func(t *testing.T) {
				t.Parallel()
				c.imitated(t, c.command(t)).shows(t, c.Shows)
			})
		}
	}
}

var printedPatch = regexp.MustCompile(`(?m)^  patch +(git .*)$`)

func TestAPatchedCasePassesOnRealKafka(t *testing.T) {
	for _, c := range auditCases(t) {
		if c.Open == nil {
			continue
		}
		t.Run(c.File, func(t *testing.T) {
			command := c.command(t)
			onKafka := onDocker(t, command...)
			o := c.imitated(t, command)
			printed := printedPatch.FindStringSubmatch(o.stdout)
			if printed == nil {
				t.Fatalf("there is no patch:\n%s", o.stdout)
			}
			if out, err := exec.Command("sh", "-c", printed[1]).CombinedOutput(); err != nil {
				t.Fatalf("%s: %v: %s", printed[1], err, out)
			}
			t.Log(expect(t, 0, ", the real library\n", onKafka...).stdout)
		})
	}
}

func TestATransactionalServiceEarnsExactlyOnceOnRealKafka(t *testing.T) {
	file := write(t, filepath.Join(t.TempDir(), "service.properties"),
		"transactional.id=a\nenable.auto.commit=false\nisolation.level=read_committed\n")
	t.Log(expect(t, 0, "the real library as the producer", onDocker(t, "audit", "--producer", file, "--consumer", file,
		"--min-insync-replicas", "2", "--delivery", "exactly-once", "--commit", "transactional")...).stdout)
}

func TestWhatCannotBeModelledLeavesAVerdictOnTheRest(t *testing.T) {
	t.Parallel()
	file := write(t, filepath.Join(t.TempDir(), "service.properties"), "interceptor.classes=a.B\n")
	args := embedded(t, "audit", "--producer", file, "--consumer", file, "--min-insync-replicas", "2", "--imitate")
	o := expect(t, 3, "the rest     pass, with delivery: at-least-once; order: key", args...)
	o.shows(t, []string{"ordeal init"})
}
