package drivers

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

const (
	execPrefix = "exec:"
	// ManifestSuffix turns the path of a user's own driver into the path of its optional manifest.
	ManifestSuffix   = ".manifest.yaml"
	maxManifestBytes = 64 << 10
)

// IsExec says whether the client is the user's own driver.
func (c Client) IsExec() bool { return strings.HasPrefix(string(c), execPrefix) }

// Path is the program of a client for which IsExec holds.
func (c Client) Path() string { return strings.TrimPrefix(string(c), execPrefix) }

func parseExec(given string) (Client, error) {
	if given == "" {
		return "", errors.New("exec: needs the path of a driver, such as exec:./my-driver")
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return "", fmt.Errorf("resolve the driver %s: %w", spelling.Quote(given), err)
	}
	// The path is shown in the consent prompt and stored as JSON, and must survive both.
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return "", fmt.Errorf("the driver's path %q has a character that cannot be shown; rename it", path)
	}
	if err := checkExecutable(path); err != nil {
		return "", err
	}
	if _, err := readExecManifest(path); err != nil {
		return "", fmt.Errorf("the driver's manifest %q: %w", path+ManifestSuffix, err)
	}
	return Client(execPrefix + path), nil
}

func checkExecutable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the driver %q does not exist; exec: takes one file's path, with no arguments", path)
	case err != nil:
		return fmt.Errorf("the driver cannot be read: %w", err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("the driver %q is not a file; name the program itself", path)
	}
	if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("the driver %q is not executable; run chmod +x on it", path)
	}
	return nil
}

// readExecManifest returns what the manifest beside a driver says. Without one, or with an error,
// nothing is restricted and nothing is known.
func readExecManifest(driver string) (Behaviour, error) {
	info, err := os.Stat(driver + ManifestSuffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return unrestricted(), nil
	case err != nil:
		return unrestricted(), err
	case !info.Mode().IsRegular() || info.Size() > maxManifestBytes:
		return unrestricted(), fmt.Errorf("it must be a file of at most %d KiB", maxManifestBytes>>10)
	}
	text, err := os.ReadFile(driver + ManifestSuffix)
	if err != nil {
		return unrestricted(), err
	}
	return parseBehaviour(text)
}

func parseBehaviour(text []byte) (Behaviour, error) {
	b := unrestricted()
	if err := cmp.Or(decode(text, &b), requireAllDefaults(text)); err != nil {
		return unrestricted(), fmt.Errorf("%w; the manual's page on client libraries lists the keys", err)
	}
	if err := b.validate(); err != nil {
		return unrestricted(), err
	}
	return b, nil
}
