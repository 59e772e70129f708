package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// signatures holds, for each file that may be replaced, what every release of Ordeal has written in it.
var signatures = map[string]*regexp.Regexp{
	resultFile:  regexp.MustCompile(`^\{\n  "version": \d+,\n  "verdict": "\w+",\n  "(reasons|scenario)"`),
	reportFile:  regexp.MustCompile(`<p class="brand">Ordeal run</p>`),
	indexFile:   regexp.MustCompile(`<p class="brand">Ordeal (suite|hunt|audit)</p>`),
	junitFile:   regexp.MustCompile(`^[^\n]*\n<testsuites [^\n]*\n *<testsuite name="ordeal" `),
	summaryFile: regexp.MustCompile(`^## \S Ordeal: `),
}

// ReadResult returns the result that is stored in dir, or nil unless Ordeal's result.json is there and complete.
func ReadResult(dir string) (r *checker.Result) {
	data, err := os.ReadFile(filepath.Join(dir, resultFile))
	if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &r) != nil || r == nil {
		return nil
	}
	verdicts := []string{checker.Pass, checker.Violation, checker.Inconclusive}
	if r.Version < 1 || r.Claim.Delivery == "" || !slices.Contains(verdicts, r.Verdict) || isScan(data) {
		return nil
	}
	return r
}

// readRecord reads a file of a folder that anybody may have written, and so follows no name or link out of it.
func readRecord(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	data, err := root.ReadFile(name)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// mayReplace returns nil if a file is absent, empty or Ordeal's. Otherwise, if it could be read, the
// error matches [fs.ErrExist].
func mayReplace(dir, name string) error {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		data, err := os.ReadFile(path)
		if err != nil || len(data) == 0 || isOurs(dir, name, data) {
			return err
		}
	}
	return fmt.Errorf("write %s: %w, and Ordeal did not write it; move it away", path, fs.ErrExist)
}

func isOurs(dir, name string, data []byte) bool {
	if signature := signatures[name]; signature != nil {
		return signature.Match(data) || name == resultFile && ReadResult(dir) != nil
	}
	if name == suiteFile {
		_, err := ReadSuiteJSON(data)
		return err == nil
	}
	// One of a result's own pages, which another program draws, is known by the files beside it.
	return slices.ContainsFunc([]string{resultFile, reportFile}, func(beside string) bool {
		data, err := os.ReadFile(filepath.Join(dir, beside))
		return err == nil && isOurs(dir, beside, data)
	})
}
