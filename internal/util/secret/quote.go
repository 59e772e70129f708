package secret

import (
	"regexp"
	"sort"
)

var (
	// shellQuote matches a quoted string, and the escapes and comments in which a quote opens none.
	shellQuote = regexp.MustCompile(`(?s)\\.|(?:^|\s)#[^\n]*|('[^']*'|"(?:[^"\\]|\\.)*")`)
	// runsScript matches the end of a command whose next word is a script.
	runsScript = regexp.MustCompile(`(\b(\w{0,2}sh|su)\s[^\n;'"]{0,40}?c|\b(eval|trap)|\bssh\s[^\n;'"]*)\s+$`)
)

// quote is what stands between two quotation marks of a script.
type quote struct {
	span
	// script says that it is passed to another shell, as after `sh -c` or `ssh`.
	script bool
}

func (t Text) quotes() (quotes []quote) {
	if !t.Script {
		return nil
	}
	for _, match := range shellQuote.FindAllStringSubmatchIndex(t.Value, -1) {
		if from, to := match[2], match[3]; from >= 0 {
			script := runsScript.MatchString(tail(t.Value[:from]))
			quotes = append(quotes, quote{span{from: from + 1, to: to - 1}, script})
		}
	}
	return quotes
}

// tail is as much of a text as a pattern that looks back needs.
func tail(text string) string { return text[max(len(text)-100, 0):] }

func quoteAt(quotes []quote, at int) (quote, bool) {
	i := sort.Search(len(quotes), func(i int) bool { return quotes[i].to > at })
	if i == len(quotes) || quotes[i].from > at {
		return quote{}, false
	}
	return quotes[i], true
}

// keptAsItIs says that single quotes keep a shell from filling in a part of a script.
func keptAsItIs(text string, quotes []quote, s span) bool {
	q, quoted := quoteAt(quotes, s.from)
	return s.from > 0 && text[s.from-1] == '\'' || quoted && !q.script && text[q.to] == '\''
}
