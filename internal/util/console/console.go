package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// plainEvery is how often a log that is not a terminal gets a status line.
const plainEvery = 10 * time.Second

// Console writes progress. It is safe for concurrent use.
type Console struct {
	mu  sync.Mutex
	out io.Writer
	// width is zero unless out is a terminal.
	width int
	shown bool
	last  time.Time
}

// New returns a console that writes to out.
func New(out io.Writer) *Console { return &Console{out: out, width: width(out), last: time.Now()} }

func width(out io.Writer) int {
	if stdout, wrapped := out.(Stdout); wrapped {
		out = stdout.Writer
	}
	file, isFile := out.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err == nil && columns == 0 {
		return 80
	}
	return max(columns, 0)
}

// Color says whether out takes colour.
func Color(out io.Writer) bool { return width(out) > 0 && os.Getenv("NO_COLOR") == "" }

// Note writes a line that stays.
func (c *Console) Note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	_, _ = fmt.Fprintln(c.out, Lines(text))
}

// Status shows what is going on now.
func (c *Console) Status(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := []rune(usertext.Escape(text))
	switch {
	case c.width > 0:
		c.erase()
		_, _ = fmt.Fprint(c.out, string(line[:min(len(line), c.width-1)]))
		c.shown = true
	case time.Since(c.last) >= plainEvery:
		_, _ = fmt.Fprintln(c.out, string(line))
		c.last = time.Now()
	}
}

// Clear takes the status away, before something else is written.
func (c *Console) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.last = time.Now()
}

func (c *Console) erase() {
	if c.shown {
		_, _ = fmt.Fprint(c.out, "\r\x1b[K")
		c.shown = false
	}
}

// Lines makes text safe for a terminal, and keeps its line breaks.
func Lines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = usertext.Escape(line)
	}
	return strings.Join(lines, "\n")
}
