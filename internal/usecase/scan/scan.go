package scan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/clusters/connection"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// Request is what the command line asks for.
type Request struct {
	// Files are dumps of one topic. "-" is Stdin.
	Files []string
	Stdin io.Reader
	// NoHeaders says that the console consumer printed no headers, so that a key such as user:1 is a key.
	NoHeaders bool
	// Topic is read live if there are no Files. With Files, it picks its records out of them.
	Topic      string
	Connection connection.Flags
	Window     topiccheck.Window
	Fields     Fields
	// Against is a topic if there is a Connection, and else a dump. AgainstFields has its id, if that is elsewhere.
	Against       string
	AgainstFields Fields
	topiccheck.Options
	// Status shows progress.
	Status func(string)
}

// Run scans. An error has the exit code for bad input, unless the cluster failed.
func Run(ctx context.Context, r Request) (*topiccheck.Result, error) {
	var err error
	if r.Claim, err = topiccheck.ParseClaim(r.Claim); err != nil {
		return nil, exit.With(exit.BadInput, err)
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	input := source{files: r.Files, topic: r.Topic, window: r.Window, noHeaders: r.NoHeaders}
	if input.finder, err = r.Fields.compile("--"); err != nil {
		return nil, err
	}
	output, err := r.output()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(input.findFiles(), output.findFiles()); err != nil {
		return nil, err
	}

	log := topiccheck.NewLog(r.Fields.KeyPath == "")
	if err := r.load(ctx, input, log); err != nil {
		return nil, err
	}
	var outputLog *topiccheck.Log
	if r.Against != "" {
		outputLog = log.NewOutput()
		if err := r.load(ctx, output, outputLog); err != nil {
			return nil, fmt.Errorf("--against: %w", err)
		}
	}
	r.Status("checking")
	r.Given = topiccheck.Given{
		ID: input.finder.fields[idField].isWanted(), Seq: input.finder.fields[seqField].isWanted(),
		AgainstID: r.AgainstFields != Fields{},
	}
	return topiccheck.Check(log, outputLog, r.Options), nil
}

// source is dumps, or without them a live topic.
type source struct {
	files     []string
	topic     string
	window    topiccheck.Window
	finder    *finder
	noHeaders bool
}

func (r Request) connects() bool { return r.Connection != connection.Flags{} }

// isAgainstLive relies on Kafka, which allows no slash in a topic's name.
func (r Request) isAgainstLive() bool {
	return r.connects() && r.Against != "" && r.Against != "-" && !strings.Contains(r.Against, "/")
}

func (r Request) validate() error {
	w := r.Window
	stdin := slices.DeleteFunc(append(slices.Clone(r.Files), r.Against), func(name string) bool { return name != "-" })
	switch {
	case len(r.Files) == 0 && (r.Topic == "" || !r.connects()):
		return exit.Usage("name a dump, - for standard input, or a live topic with --bootstrap and --topic")
	case len(r.Files) > 0 && r.connects() && !r.isAgainstLive():
		return exit.Usage("give dumps or a cluster, not both, unless --against names a topic on that cluster")
	case len(stdin) > 1:
		return exit.Usage("standard input can be read only once")
	case !w.Since.IsZero() && !w.Until.IsZero() && !w.Since.Before(w.Until):
		return exit.Usage("--since must be before --until")
	case r.Against == "" && r.AgainstFields != Fields{}:
		return exit.Usage("--against-id-path and --against-id-header need --against")
	case r.Against != "" && r.Fields.IDPath+r.Fields.IDHeader == "":
		return exit.Usage("--against matches records by id; give --id-path or --id-header")
	case r.Against != "" && (slices.Contains(r.Files, r.Against) || len(r.Files) == 0 && r.Against == r.Topic):
		return exit.Usage("--against names the input itself; name the topic or the dump that was made from it")
	}
	return nil
}

// output has no end to its window, since an input's output comes later.
func (r Request) output() (s source, err error) {
	s.window.Since = r.Window.Since
	s.noHeaders = r.NoHeaders
	switch {
	case r.isAgainstLive():
		s.topic = r.Against
	case r.Against != "":
		s.files = []string{r.Against}
	}
	id := cmp.Or(r.AgainstFields, Fields{IDPath: r.Fields.IDPath, IDHeader: r.Fields.IDHeader})
	s.finder, err = id.compile("--against-")
	return s, err
}

func (r Request) load(ctx context.Context, s source, log *topiccheck.Log) error {
	l := newLoader(s, log, r.Status)
	var err error
	if len(s.files) == 0 {
		err = l.readLive(ctx, r.Connection)
	} else {
		err = exit.With(exit.BadInput, l.readDumps(ctx, r.Stdin))
	}
	if err != nil {
		return err
	}
	seen := l.sightings()
	if err := s.finder.unmatched(seen); err != nil {
		return err
	}
	log.HugeSeqs = seen.hugeSeqs
	return exit.With(exit.BadInput, log.Seal(s.window))
}
