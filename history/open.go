package history

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Open opens a history, whose format it detects from the content. A path is a file, "-" for
// standard input, or a folder that holds a file named history or history.*, such as a run folder
// or a test of Jepsen's or Maelstrom's. Several paths must all be output of Kafka's
// VerifiableProducer and VerifiableConsumer, one process each.
func Open(paths ...string) (*Reader, error) {
	if len(paths) == 0 {
		return nil, errors.New("no history was named; give a file, a folder, or - for standard input")
	}
	var all inputs
	for _, path := range paths {
		in, err := openPath(path)
		if err != nil {
			return nil, errors.Join(err, all.close())
		}
		all = append(all, in)
	}
	r, err := newReader(all)
	if err != nil {
		return nil, errors.Join(err, all.close())
	}
	return r, nil
}

// NewReader is Open for one history that r gives. Closing the Reader does not close r.
func NewReader(r io.Reader) (*Reader, error) {
	return newReader(inputs{{raw: r}})
}

func newReader(all inputs) (*Reader, error) {
	for _, in := range all {
		if err := in.detect(); err != nil {
			return nil, in.wrap(err)
		}
	}
	r := &Reader{inputs: all}
	var err error
	other := slices.IndexFunc(all, func(in *source) bool { return in.format != formatVerifiable })
	in := all[0]
	switch {
	case other < 0:
		r.stored, r.decode = openVerifiable(all)
	case len(all) > 1:
		err = all[other].wrap(errors.New("only the output of VerifiableProducer and VerifiableConsumer " +
			"comes in several files; give this history alone"))
	case in.format == formatNative:
		r.stored, r.decode, err = openNative(in.content)
	case in.format == formatJSONLines:
		r.stored, r.decode, err = openJSONLines(in.content.Lines())
	default:
		r.stored, r.decode = openJepsen(in.content)
	}
	if err != nil {
		return nil, all.wrap(err)
	}
	r.header = r.stored
	if r.header.Version == 1 {
		r.header = FromVersion1(r.header)
	}
	if err := r.header.checkScopes(); err != nil {
		return nil, all.wrap(err)
	}
	return r, nil
}

func openPath(path string) (*source, error) {
	if path == "-" {
		return &source{name: "standard input", raw: os.Stdin}, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if path, err = findHistory(path); err != nil {
			return nil, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &source{name: path, raw: file, file: file}, nil
}

// findHistory picks a folder's history. An export may lie beside the file that it was made from,
// and Jepsen leaves history.txt beside history.edn, so the original formats come first.
func findHistory(folder string) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasPrefix(entry.Name(), "history") {
			names = append(names, entry.Name())
		}
	}
	for _, plain := range []string{"history.ordeal", "history.edn", "history.jsonl"} {
		for _, name := range []string{plain, plain + ".gz", plain + ".zst"} {
			if slices.Contains(names, name) {
				return filepath.Join(folder, name), nil
			}
		}
	}
	switch len(names) {
	case 0:
		return "", fmt.Errorf("%s holds no history.ordeal, history.edn or other history*; "+
			"name one run's folder, or the files", folder)
	case 1:
		return filepath.Join(folder, names[0]), nil
	}
	return "", fmt.Errorf("%s holds several histories (%s); name the one to read", folder, strings.Join(names, ", "))
}
