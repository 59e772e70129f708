package secret

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

const (
	masked = "***"
	// A secret of fewer bytes than minPart is masked only where it is a whole word.
	minPart = 4
	// A longer secret than maxPart characters is looked for in parts. None is wider than maxSpelling
	// bytes, however it is escaped.
	maxPart     = 256
	maxSpelling = 16 << 10
	maxLine     = 4 * maxSpelling
)

var (
	lettersAndDigits = regexp.MustCompile(`[A-Za-z0-9]+`)
	backslashed      = regexp.MustCompile(`\\(.)`)
)

// pattern finds one line of a secret.
type pattern struct {
	// anchor is a part that no escaping changes. Looking for it first keeps a talkative program fast.
	anchor      string
	spellings   func() *regexp.Regexp
	distinctive bool
}

func (s *Set) add(value string) {
	s.addDecoded(value)
	// A shell takes the backslashes out of a script's password.
	if plain := backslashed.ReplaceAllString(value, "$1"); plain != value {
		s.addDecoded(plain)
	}
}

func (s *Set) addDecoded(value string) {
	for line := range strings.Lines(value) {
		for part := range slices.Chunk([]rune(strings.TrimSpace(line)), maxPart) {
			// The "}" that ends a key file is no secret by itself.
			if text := string(part); len(text) >= minPart || text == strings.TrimSpace(value) {
				s.patterns[text] = newPattern(text)
			}
		}
	}
	// A program may print a URL's password decoded.
	if decoded, err := url.PathUnescape(value); err == nil && len(decoded) < len(value) && len(decoded) >= minPart {
		s.addDecoded(decoded)
	}
}

func newPattern(text string) pattern {
	p := pattern{distinctive: distinctive(text), spellings: sync.OnceValue(func() *regexp.Regexp {
		var source strings.Builder
		for _, r := range text {
			source.WriteString(spellings(r))
		}
		compiled := regexp.MustCompile(source.String())
		compiled.Longest()
		return compiled
	})}
	for _, run := range lettersAndDigits.FindAllString(text, -1) {
		if len(run) > len(p.anchor) {
			p.anchor = run
		}
	}
	return p
}

// spellings matches a character as it stands, and as JSON, a shell, a URL or HTML escapes it.
func spellings(r rune) string {
	char := string(r)
	if lettersAndDigits.MatchString(char) {
		return char
	}
	var units, bytes string
	for _, unit := range utf16.Encode([]rune{r}) {
		units += fmt.Sprintf(`\\{1,2}u%04x`, unit)
	}
	for _, b := range []byte(char) {
		bytes += fmt.Sprintf(`(?:%%|%%25|\\x)%02x`, b)
	}
	special := map[rune]string{' ': `|\+`, '\t': `|\\{1,2}t`, '\'': `|'\\''|'"'"'`}[r]
	return fmt.Sprintf(`(?:\\{0,3}%s|(?i:%s|%s|&#0{0,3}%d;|&#x0{0,3}%x;|&[a-z]{2,6};)%s)`,
		regexp.QuoteMeta(char), units, bytes, r, r, special)
}

// Mask returns what a program printed, without the secrets of the set or the password of any URL.
func (s *Set) Mask(text string) string { return cover(text, s.locate(text, true)) }

// MaskMessage is Mask for Ordeal's own words. It leaves alone a secret such as "kafka", which there is a word.
func (s *Set) MaskMessage(text string) string { return cover(text, s.locate(text, false)) }

// MaskStart is Mask for a text that is still being printed. It holds back the last line, which may end
// in half a secret, or the end of that line if it is very long.
func (s *Set) MaskStart(text string) (start, rest string) {
	cut := strings.LastIndexByte(text, '\n') + 1
	if len(text)-cut <= maxLine {
		return s.Mask(text[:cut]), text[cut:]
	}
	cut = len(text) - maxSpelling
	spans := slices.DeleteFunc(s.locate(text, true), func(found span) bool { return found.from >= cut })
	if last := len(spans) - 1; last >= 0 {
		cut = max(cut, spans[last].to)
	}
	return cover(text[:cut], spans), text[cut:]
}

func (s *Set) locate(text string, all bool) (spans []span) {
	for offset, line := 0, ""; offset < len(text); offset += len(line) + 1 {
		line, _, _ = strings.Cut(text[offset:], "\n")
		for _, found := range s.inLine(line, all) {
			spans = append(spans, span{from: offset + found.from, to: offset + found.to})
		}
	}
	return merged(spans)
}

func (s *Set) inLine(line string, all bool) (spans []span) {
	if strings.Contains(line, "@") {
		spans = slices.DeleteFunc(inURLs(line, ""), func(found span) bool {
			return strings.HasPrefix(line[found.from:], "${") // that is where the password is kept
		})
	}
	if s == nil {
		return spans
	}
	inAWord := func(i int) bool { return i >= 0 && i < len(line) && lettersAndDigits.MatchString(line[i:i+1]) }
	for value, p := range s.patterns {
		if !all && !p.distinctive || !strings.Contains(line, p.anchor) {
			continue
		}
		// Matches may overlap, as "abab" does twice in "ababab".
		for next := 0; next < len(line); {
			at := p.spellings().FindStringIndex(line[next:])
			if at == nil {
				break
			}
			found := span{from: next + at[0], to: next + at[1]}
			if len(value) >= minPart || !inAWord(found.from-1) && !inAWord(found.to) {
				spans = append(spans, found)
			}
			next = found.from + 1
		}
	}
	return spans
}

func cover(text string, spans []span) string {
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.from] + masked)
		done = s.to
	}
	return out.String() + text[done:]
}
