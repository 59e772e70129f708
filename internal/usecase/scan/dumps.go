package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/history/dump"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// findFiles refuses a wrong name before a long read of the others.
func (s source) findFiles() error {
	for _, name := range s.files {
		info, err := os.Stat(name)
		switch {
		case name == "-":
		case err != nil:
			return exit.Usage("read a dump: %w", err)
		case info.IsDir():
			return exit.Usage("%s is a folder; name the dumps in it", name)
		}
	}
	return nil
}

func (l *loader) readDumps(ctx context.Context, stdin io.Reader) error {
	for _, name := range l.files {
		var err error
		if name == "-" {
			name = "standard input"
			err = l.readDump(ctx, name, stdin)
		} else {
			err = l.readFile(ctx, name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	topics := map[string]bool{}
	for _, w := range l.workers {
		maps.Copy(topics, w.topics)
	}
	names := slices.Sorted(maps.Keys(topics))
	listed := strings.Join(names[:min(len(names), maxListed)], ", ")
	switch {
	case l.topic == "" && len(names) > 1:
		return fmt.Errorf("the records are of several topics: %s; choose one with --topic, or dump it alone", listed)
	case l.topic != "" && len(names) > 0 && !topics[l.topic]:
		return fmt.Errorf("no record is of the topic %q; they are of %s", l.topic, listed)
	}
	l.log.Topic = cmp.Or(l.topic, listed)
	return nil
}

func (l *loader) readFile(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return l.readDump(ctx, name, file)
}

func (l *loader) readDump(ctx context.Context, name string, r io.Reader) error {
	reader, err := dump.NewReader(r)
	if err != nil {
		return err
	}
	before := l.added.Load()
	if err := cmp.Or(l.readChunks(ctx, name, reader), l.wait()); err != nil {
		return err
	}
	lines := dump.Lines{Cut: reader.Cut()}
	var columns dump.Columns
	for _, w := range l.workers {
		lines.Add(w.lines)
		columns.Add(w.parser.Columns)
		w.lines, w.parser.Columns = dump.Lines{}, dump.Columns{}
	}
	source := topiccheck.Source{
		Name: name, Records: l.added.Load() - before,
		DamagedLines: lines.Damaged, OtherLines: lines.Other, BlankLines: lines.Blank, Cut: lines.Cut,
	}
	switch {
	case columns.LacksKeys():
		return errors.New("the lines have headers and no key; dump the topic again, with print.key=true as well")
	case columns.IsAmbiguous() && !l.noHeaders:
		return errors.New("the one field before each value has the form NAME:VALUE, so it may be the key or the " +
			"headers; dump the topic again with both print.key=true and print.headers=true, or give --no-headers " +
			"if it was printed without print.headers")
	case lines.Spread > lines.Kcat+lines.Console:
		return errors.New("each record is spread over several lines, as `jq .` prints it; " +
			"put each on one line, with `jq -c .`")
	case lines.Console > lines.Kcat:
		source.Format = "console-consumer"
	case lines.Kcat > 0:
		source.Format = "kcat"
	case lines.Damaged+lines.Other > 0 || lines.Cut:
		return errors.New("no line is a record with its partition, offset, key and value, so this is no dump; " +
			dump.How)
	}
	l.log.Sources = append(l.log.Sources, source)
	return nil
}

func (l *loader) readChunks(ctx context.Context, name string, reader *dump.Reader) error {
	for ctx.Err() == nil {
		w := <-l.idle
		chunk, err := reader.Next(w.chunk)
		if err != nil {
			l.idle <- w
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		w.chunk = chunk
		l.start(w, func() { w.parse(l.topic) })
		l.status(fmt.Sprintf("reading %s: %s records", name, humanize.Comma(l.added.Load())))
	}
	return ctx.Err()
}

// parse passes over the records that name another topic than the one that is wanted, if one is.
func (w *worker) parse(wanted string) {
	last := ""
	w.lines.Add(w.parser.Parse(w.chunk, func(r *kgo.Record) {
		if r.Topic != last && r.Topic != "" {
			w.topics[r.Topic] = true
			last = r.Topic
		}
		if wanted == "" || r.Topic == "" || r.Topic == wanted {
			w.add(r)
		}
	}))
}
