package patch

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// contextLines is the most that a hunk shows on each side of a change.
	contextLines = 3
	noLineEnd    = "\n\\ No newline at end of file\n"
)

// row is a line of a unified diff.
type row struct {
	// mark is a space, - or +.
	mark byte
	text string
}

// diff returns the file's patch, in which it has the given name. The words of public may be shown, besides those of
// the edited properties.
func (f *file) diff(name string, public []string) string {
	shown := maps.Clone(f.words)
	shown.add(public...)
	from, to := quotePath("a/"+name), quotePath("b/"+name)
	header := "diff --git " + from + " " + to + "\n"
	rows := f.rows()
	changesSecret := func(r row) bool { return r.mark != ' ' && !shown.cover(r.text) }
	if f.text.wide != nil || slices.ContainsFunc(rows, changesSecret) {
		return f.summary(quotePath(name)) + header + f.binaryDiff()
	}
	if strings.Contains(name, " ") { // A tab tells where such a name ends.
		from, to = from+"\t", to+"\t"
	}
	return header + "--- " + from + "\n+++ " + to + "\n" + hunks(rows, shown)
}

// quotePath quotes a name that needs it as Git does, with octal escapes.
func quotePath(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == '\x7f' {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.String() == name {
		return name
	}
	return `"` + escaped.String() + `"`
}

// rows returns every line of both versions. A line is unchanged if it lies within a range that was kept.
func (f *file) rows() (all []row) {
	before, after := f.text.original, f.content()
	var inBefore, inAfter int // Up to here, both have become rows.
	emit := func(mark byte, text []byte) {
		for l := range bytes.Lines(text) {
			all = append(all, row{mark, string(l)})
		}
	}
	startsLine := func(text []byte, at int) bool { return at == 0 || text[at-1] == '\n' }
	at := 0
	for _, p := range f.text.pieces() {
		shift := at - p.kept.start
		at += p.kept.end - p.kept.start + len(p.added)
		same := p.kept
		for !same.empty() && (!startsLine(before, same.start) || !startsLine(after, same.start+shift)) {
			same.start++
		}
		endsBoth := same.end == len(before) && at == len(after)
		for !same.empty() && !endsBoth && !startsLine(before, same.end) {
			same.end--
		}
		if !same.empty() {
			emit('-', before[inBefore:same.start])
			emit('+', after[inAfter:same.start+shift])
			emit(' ', before[same.start:same.end])
			inBefore, inAfter = same.end, same.end+shift
		}
	}
	emit('-', before[inBefore:])
	emit('+', after[inAfter:])
	return all
}

// hunks shows the changed rows, with their neighbours as far as those are public.
func hunks(rows []row, public words) string {
	shown := make([]bool, len(rows))
	for i, r := range rows {
		if r.mark == ' ' {
			continue
		}
		for _, step := range []int{-1, 1} {
			for n, j := 0, i; n <= contextLines && j >= 0 && j < len(rows) && public.cover(rows[j].text); n++ {
				shown[j] = true
				j += step
			}
		}
	}
	var out strings.Builder
	oldLine, newLine := 1, 1
	for start := 0; start < len(rows); {
		end := start
		for end < len(rows) && shown[end] == shown[start] {
			end++
		}
		part := rows[start:end]
		if shown[start] {
			writeHunk(&out, part, oldLine, newLine, start == 0 && end == len(rows))
		}
		oldLine += countWithout('+', part)
		newLine += countWithout('-', part)
		start = end
	}
	return out.String()
}

func countWithout(mark byte, rows []row) (n int) {
	for _, r := range rows {
		if r.mark != mark {
			n++
		}
	}
	return n
}

func writeHunk(out *strings.Builder, rows []row, oldLine, newLine int, wholeFile bool) {
	oldCount, newCount := countWithout('+', rows), countWithout('-', rows)
	// Without --unidiff-zero, Git applies a hunk that ends with a change only at the end of the file. An empty line
	// with no line end counts as context, and matches anywhere.
	padded := !wholeFile && rows[len(rows)-1].mark != ' '
	if padded {
		oldCount++
		newCount++
	}
	if oldCount == 0 {
		oldLine = 0
	}
	if newCount == 0 {
		newLine = 0
	}
	fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@\n", oldLine, oldCount, newLine, newCount)
	for _, r := range rows {
		out.WriteByte(r.mark)
		out.WriteString(r.text)
		if !strings.HasSuffix(r.text, "\n") {
			out.WriteString(noLineEnd)
		}
	}
	if padded {
		out.WriteString(noLineEnd)
	}
}
