package child

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ordeal-harness/ordeal/internal/util/secret"
)

const (
	// A file that outgrows maxLog keeps keptStart bytes of its start, and keptEnd of its end.
	maxLog    = 4 << 20
	keptStart = 2 << 20
	keptEnd   = 1 << 20
	gapMark   = "\n[Ordeal left out %d bytes here]\n"
	maxTail   = 2000
)

// Log takes what a program prints, and masks its secrets. It saves the start and the end in a file of
// at most 4 MiB, and remembers the very end.
type Log struct {
	// Path is the file, which is appended to, and made when there is something to save.
	Path    string
	Secrets *secret.Set

	mu sync.Mutex
	// unfinished is the last line, not yet masked: the rest of a secret may follow.
	unfinished string
	tail       string
}

// Write never fails: a log that cannot be saved is no reason to stop the program.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var finished string
	finished, l.unfinished = l.Secrets.MaskStart(l.unfinished + string(p))
	l.keep(finished)
	return len(p), nil
}

// Flush saves a last line that lacks its line break. It is for when the program has ended.
func (l *Log) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.keep(l.Secrets.Mask(l.unfinished))
	l.unfinished = ""
}

func (l *Log) keep(text string) {
	l.tail = last(l.tail+text, maxTail)
	if l.Path == "" || text == "" {
		return
	}
	_ = os.MkdirAll(filepath.Dir(l.Path), 0o777)
	file, err := os.OpenFile(l.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.WriteString(text)
	if info, err := file.Stat(); err == nil && info.Size() > maxLog {
		dropMiddle(file, info.Size())
	}
}

// dropMiddle takes the count of bytes left out from the file, which may have been another Log's.
func dropMiddle(file *os.File, size int64) {
	end := make([]byte, keptEnd)
	if _, err := file.ReadAt(end, size-keptEnd); err != nil {
		return
	}
	left := size - keptStart - keptEnd
	var earlier int64
	if _, err := fmt.Fscanf(io.NewSectionReader(file, keptStart, 100), gapMark, &earlier); err == nil {
		left += earlier - int64(len(fmt.Sprintf(gapMark, earlier)))
	}
	if file.Truncate(keptStart) == nil {
		_, _ = fmt.Fprintf(file, gapMark+"%s", left, end)
	}
}

func last(text string, bytes int) string { return text[max(len(text)-bytes, 0):] }

// Tail quotes the end of the log, for an error message.
func (l *Log) Tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(last(l.tail+l.Secrets.Mask(l.unfinished), maxTail), "?"))
	if text == "" {
		return "It printed nothing."
	}
	return "The end of what it printed:\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}
