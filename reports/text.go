package reports

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

func escape(s string) string { return usertext.Escape(s) }

func escapeAll(texts []string) []string {
	var out []string
	for _, s := range texts {
		out = append(out, escape(s))
	}
	return out
}

// plainLines is plain for text that may span lines, such as the end of a broker's log.
func plainLines(s string) []string {
	s = strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(strings.TrimSpace(s))
	if s == "" {
		return nil
	}
	return escapeAll(strings.Split(s, "\n"))
}

// number groups digits in threes.
func number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// counted puts a number before a noun, as in "1,200 records".
func counted[N int | int64](n N, noun string) string {
	return number(n) + " " + english.PluralWord(int(n), noun, "")
}

// some is counted, or "" for none.
func some[N int | int64](n N, noun string) string { return when(n != 0, counted(n, noun)) }

// when returns a text only if a condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// listed names the first few of a list, and counts the rest.
func listed(all []string, most int) string {
	if len(all) <= most {
		return strings.Join(all, ", ")
	}
	return strings.Join(all[:most], ", ") + " and " + number(len(all)-most) + " more"
}

func oneOf(words []string) string { return english.WordSeries(words, "or") }

// instant keeps microseconds, since the records of one example are often that close.
func instant(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return fmt.Sprintf("%.6f", *seconds)
}

func elapsed(seconds float64) string {
	if seconds < 100 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, p := range parts {
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, separator)
}

func padded(s string, width int) string {
	return s + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(s)))
}

func shortened(s string, width int) string {
	if r := []rune(s); len(r) > width {
		return string(r[:width-1]) + "…"
	}
	return s
}

// endOf shortens a name at its start, since those of one run tend to differ at their ends.
func endOf(s string, width int) string {
	if r := []rune(s); len(r) > width {
		return "…" + string(r[len(r)-width+1:])
	}
	return s
}

// bothEnds shortens a name in its middle.
func bothEnds(s string, width int) string {
	if r := []rune(s); len(r) > width {
		return string(r[:width/2]) + endOf(s, width-width/2)
	}
	return s
}
