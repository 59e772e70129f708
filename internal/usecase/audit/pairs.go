package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// maxFiles bounds the files of one role. With a reader of each one's output, a run then has as many groups as it can.
const maxFiles = 4

// source is one file of a client.
type source struct {
	// label is its role, with a number from the second file on: "producer", "producer 2".
	label, path string
	// library is as the user named it for this file, or empty.
	library string
}

// sources reads the arguments of a role, each FILE or LIBRARY=FILE.
func sources(role, first string, more []string) (all []source) {
	for i, argument := range slices.Concat([]string{first}, more) {
		s := source{label: role, path: argument}
		if i > 0 {
			s.label = fmt.Sprint(role, " ", i+1)
		}
		library, path, found := strings.Cut(argument, "=")
		name, _, _ := strings.Cut(library, "@")
		if _, err := os.Stat(argument); found && err != nil && slices.Contains(drivers.Names(), strings.ToLower(name)) {
			s.library, s.path = library, path
		}
		all = append(all, s)
	}
	return all
}

func (r Request) producerSources() []source { return sources(producer, r.Producer, r.MoreProducers) }

func (r Request) consumerSources() []source { return sources(consumer, r.Consumer, r.MoreConsumers) }

// pair is one producer's file and one consumer's.
type pair struct {
	producer, consumer source
	// ownLibraries says that each file has a library of its own, and so shows nothing of another's.
	ownLibraries bool
}

// pairs returns each producer's file with each consumer's.
func (r Request) pairs() (pairs []pair) {
	producers, consumers := r.producerSources(), r.consumerSources()
	for _, p := range producers {
		for _, c := range consumers {
			pairs = append(pairs, pair{p, c, len(producers)+len(consumers) > 2 || p.library+c.library != ""})
		}
	}
	return pairs
}

func checkSources(role string, all []source) error {
	if len(all) > maxFiles {
		return fmt.Errorf("--%s is given %d times, and the limit is %d", role, len(all), maxFiles)
	}
	for i, s := range all {
		if s.path == "" && (len(all) > 1 || s.library != "") {
			return fmt.Errorf("--%s needs a file each time; an empty file stands for the defaults", role)
		}
		library, path, found := strings.Cut(s.path, "=")
		if _, err := os.Stat(s.path); found && err != nil && sameFile(path, path) {
			return fmt.Errorf("--%s: %s is not a library; use one of %s",
				role, spelling.Quote(library), strings.Join(drivers.Names(), ", "))
		}
		// One file may be read by two libraries, but a patch could not suit both.
		if slices.ContainsFunc(all[:i], func(earlier source) bool { return sameFile(earlier.path, s.path) }) {
			return fmt.Errorf("--%s %s is given twice; give each file once", role, s.path)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// label returns that of the pair's file in a role. Any other role is its own label.
func (p pair) label(role string) string {
	switch role {
	case producer:
		return p.producer.label
	case consumer:
		return p.consumer.label
	}
	return role
}
