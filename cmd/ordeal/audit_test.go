package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

const auditTestdata = "../../internal/usecase/audit/testdata/"

// auditCase is an entry of answers.yaml, which explains the fields.
type auditCase struct {
	File, Role, Client, Ignore string
	Refused, Open, Shows       []string
}

func auditCases(t *testing.T) (cases []auditCase) {
	if err := yaml.Unmarshal([]byte(contents(t, auditTestdata, "answers.yaml")), &cases); err != nil || cases == nil {
		t.Fatal(err)
	}
	return cases
}

// command returns the case's audit, on a copy of its files.
func (c auditCase) command(t *testing.T) (args []string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(auditTestdata+"cases")); err != nil {
		t.Fatal(err)
	}
	args = []string{"audit", "--min-insync-replicas=2", "--ignore=" + c.Ignore}
	if c.Client != "" {
		args = append(args, "--client="+c.Client)
	}
	for _, role := range []string{"producer", "consumer"} {
		file := c.File
		if c.Role != "" && c.Role != role {
			file = "safe-" + role + ".properties"
		}
		args = append(args, "--"+role+"="+filepath.Join(dir, file))
	}
	return args
}

func (o outcome) shows(t *testing.T, parts []string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.stdout+o.stderr, part) {
			t.Errorf("%q is not in\n%s%s", part, o.stdout, o.stderr)
		}
	}
}

// The cases that start take a run each, and are in audit_long_test.go.
func TestAuditRefusesWhatWouldNotStart(t *testing.T) {
	for _, c := range auditCases(t) {
		if c.Refused != nil {
			expect(t, 2, c.File, embedded(t, append(c.command(t), "--imitate")...)...).shows(t, c.Refused)
		}
	}
}
