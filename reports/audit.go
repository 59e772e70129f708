package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/checker"
)

// Audit is a stored audit: its audit.json, whose fields package audit defines, and its runs.
type Audit struct {
	// JSON is audit.json as it is stored.
	JSON json.RawMessage
	// First is the run of the settings as they were given. Second, with the change, may be nil.
	First, Second *checker.Result

	record auditRecord
}

type auditRecord struct {
	Version                  int
	Command                  string
	CommandAfter             string `json:"command_after"`
	Files, Ran, Frameworks   map[string]string
	Client, Imitated         string
	Warnings, Assumed, Rules []string
	HangsOn                  []struct {
		Assumed, Otherwise string
		Anomalies          []string
	} `json:"hangs_on"`
	Honoured, Ignored, Unmodelled []auditedProperty
	Held                          held
	Rest                          *struct {
		Verdict string
		Held    held
	}
	Change []auditChange
	Patch  *struct {
		File, Dir, Error string
		Rest             []string
	}
	Proof *struct {
		Verdict, Imitated, Dir string
		Anomalies, Reasons     []string
	}
}

type auditedProperty struct {
	Role, Name, Value, Why string
	Matters                bool
}

type held struct {
	Delivery, Order string
	Against         []struct{ Guarantee, Text string }
}

type auditChange struct{ Role, File, Name, Value, Text string }

// ReadAudit reads the audit.json in dir, and leaves the runs to the caller. If there is none, the error matches
// [fs.ErrNotExist].
func ReadAudit(dir string) (*Audit, error) {
	data, err := readRecord(dir, auditFile)
	a := &Audit{JSON: data}
	if err == nil {
		err = json.Unmarshal(data, &a.record)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the %s of %s: %w", auditFile, dir, err)
	case a.record.Version < 1 || a.record.Client == "":
		return nil, fmt.Errorf("the %s of %s is not one that this Ordeal reads", auditFile, dir)
	}
	return a, nil
}

// SecondDir returns the folder of the run with the change, within the audit's, or "" if there was none.
func (a *Audit) SecondDir() string {
	if p := a.record.Proof; p != nil && filepath.IsLocal(p.Dir) && p.Dir != "." && filepath.Base(p.Dir) == p.Dir {
		return p.Dir
	}
	return ""
}

// RewriteAudit writes index.html into an audit's folder, or replaces it as [RewriteRun] would. The runs' own pages
// take the audit's change for their fix, so write those again once audit.json is there.
func RewriteAudit(dir string, a *Audit) error {
	if a.First == nil {
		return errors.New("an audit's page needs its first run")
	}
	return replaceAll(dir, []file{{indexFile, func(w io.Writer) error { return auditPage(dir, a).write(w) }}})
}

// proved says that the run with the change passed, both when it was made and as it is judged now.
func (a *Audit) proved() bool {
	return a.record.Proof != nil && a.record.Proof.Verdict == checker.Pass &&
		(a.Second == nil || a.Second.Verdict == checker.Pass)
}
