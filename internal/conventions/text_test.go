package conventions

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoLineOfGoIsOver120Columns(t *testing.T) {
	for name, text := range filesWithSuffix(t, ".go") {
		for i, line := range strings.Split(text, "\n") {
			if width := utf8.RuneCountInString(strings.ReplaceAll(line, "\t", "    ")); width > 120 {
				t.Errorf("%s:%d has %d columns", name, i+1, width)
			}
		}
	}
}

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	// blockEnd is what ends a paragraph, a list's item or a table's cell.
	blockEnd = regexp.MustCompile(`\n\s*\n|\n *(?:[-*]|\d+\.) | \| |\|\n\|`)
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)`)
	unlinked = regexp.MustCompile(`[^\w -]`)
)

func TestNoParagraphOrCellIsOver600Characters(t *testing.T) {
	for name, text := range filesWithSuffix(t, ".md") {
		for _, block := range blockEnd.Split(codeBlock.ReplaceAllString(text, "\n"), -1) {
			if length := utf8.RuneCountInString(block); length > 600 {
				t.Errorf("%s has %d characters in a row: %.60s", name, length, block)
			}
		}
	}
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := filesWithSuffix(t, ".md")
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, "\n"), -1) {
			target := name
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			if _, err := os.Stat(path.Join(root, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", name, target)
			} else if anchor := match[2]; anchor != "" && !hasAnchor(pages[target], anchor) {
				t.Errorf("%s links to #%s, which %s lacks", name, anchor, target)
			}
		}
	}
}

func hasAnchor(page, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(unlinked.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
