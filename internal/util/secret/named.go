package secret

import (
	"regexp"
	"strings"
)

const (
	inQuotes = `\\"((?:[^"\\]|\\\\\\"|\\[^"])*)\\"|\\{2,}"(.*?)\\+"|"((?:[^"\\]|\\.)*)"|'([^']*)'`
	scheme   = `(?i:bearer |basic |token )?`
	gap      = `(?:[ \t]|\\\r?\n)+`
)

var (
	aName = regexp.MustCompile(`[A-Za-z][\w.-]*`)
	// piece matches a value, or the part of a shell's word that is quoted in one way.
	piece   = regexp.MustCompile(`^(?:` + inQuotes + `|\{([^{}]*;[^{}]*)\}|((?:[^\s"'\\;&|<>]|\\[^"nrt\n])+))`)
	aString = regexp.MustCompile(`^(?:` + inQuotes + `)`)
	toEOL   = regexp.MustCompile(`^(?:` + inQuotes + `|([^\s"'{\[|>\\](?:[^\n"\\]*[^\s"\\])?))`)
	inFlow  = regexp.MustCompile(`^(?:` + inQuotes + `|((?:\$?\{+[^{}]*\}+|[^\n,{}\["'])+))`)
	inXML   = regexp.MustCompile(`^\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*?))\s*</`)
	toSemi  = regexp.MustCompile(`^([^\n;"'{]+)`)
	dashes  = regexp.MustCompile(`^(-D|--?)?$`)
)

// A form is one way to give a name a value: what stands before the name, between the two, and the value.
type form struct{ before, between, value *regexp.Regexp }

func newForm(before, between string, value *regexp.Regexp) form {
	return form{regexp.MustCompile(`(?:` + before + `)$`), regexp.MustCompile(`^(?:` + between + `)`), value}
}

var (
	assignment = newForm(``, ` ?= ?`, piece)
	flag       = newForm(`(^|[\s"'])--?`, gap, piece)
	// The first that fits counts. A colon marks a value only where a setting begins, and not within a sentence.
	forms = []form{
		newForm(`["']_?`, `\\*["'] *(:|=>) *`+scheme, aString),
		assignment,
		flag,
		newForm(`\b(config\w* +set|setenv) +\S*`, gap, piece),
		newForm(`<(\w+:)?`, `( [^<>]*)?>`, inXML),
		newForm(`[{,] *`, `: +`, inFlow),
		newForm(`(^|\n|\\n|["'])[ \t]*(- )?`, ` ?:[ \t]+`+scheme, toEOL),
		newForm(`(-H|--header)[ =]?["']?`, `: ?`+scheme, piece),
	}
	// header is for the names that can only be a header's, wherever they stand.
	header     = newForm(``, `: ?`+scheme, piece)
	headerName = regexp.MustCompile(`(?i)^((proxy-)?authorization|x-[\w-]+)$`)
)

// named returns the values that follow a secret's name inside a text.
func (t Text) named(quotes []quote) (found []span) {
	for _, at := range aName.FindAllStringIndex(t.Value, -1) {
		name := t.Value[at[0]:at[1]]
		if !holdsSecret(name, "") {
			continue
		}
		f, from := t.formOf(name, at[0])
		if from == 0 || f == flag && strings.HasPrefix(t.Value[from:], "-") {
			continue
		}
		for _, s := range t.values(f, quotes, at[0], from) {
			value := t.Value[s.from:s.to]
			prose := f.value == toEOL && t.Script && strings.Contains(value, "$") && !keptAsItIs(t.Value, quotes, s)
			if !prose && (holdsSecret(name, value) || strings.HasSuffix(t.Value[:at[0]], ";")) {
				found = append(found, span{s.from, s.to, name})
			}
		}
	}
	return found
}

// formOf returns the form of the name at an offset, and where its value begins: 0 if it has none.
func (t Text) formOf(name string, at int) (form, int) {
	before := tail(t.Value[:at])
	end := at + len(name)
	for _, f := range forms {
		if between := f.between.FindString(t.Value[end:]); between != "" && f.before.MatchString(before) {
			return f, end + len(between)
		}
	}
	between := header.between.FindString(t.Value[end:])
	if between != "" && (headerName.MatchString(name) || at == 0 && (t.Name == "-H" || t.Name == "--header")) {
		return header, end + len(between)
	}
	return form{}, 0
}

// values returns the value that begins at from, for the name at an offset. If its end is unclear there are two.
func (t Text) values(f form, quotes []quote, name, from int) (found []span) {
	text := t.Value
	word := span{to: len(text)}
	q, quoted := quoteAt(quotes, name)
	if quoted && from == q.to && f == assignment { // as in 'password='x
		from++
		quoted = false
	} else if quoted && from <= q.to && f.value != aString {
		text = text[:q.to]
		word = q.span
	}
	shell := t.Script && (!quoted || q.script)
	for at := from; ; {
		match := f.value.FindStringSubmatchIndex(text[at:])
		if match == nil {
			break
		}
		s := group(match, at)
		found = append(found, s)
		at += match[1]
		// To a shell, "a"b is one word.
		if !shell || f.value != piece || fromTheShell.MatchString(text[s.from:s.to]) ||
			at == len(text) || strings.IndexByte(",)}]", text[at]) >= 0 {
			break
		}
	}
	if f != assignment || shell || strings.IndexAny(text[from:], `"'\`) == 0 || name < word.from {
		return found
	}
	// An argument that is one setting has its value to the end, and one of a connection string to the semicolon.
	if dashes.MatchString(text[word.from:name]) &&
		(flagAndValue.MatchString(text[word.from:]) && quoted || !strings.ContainsAny(text[from:], "=\n")) {
		found = append(found, span{from: from, to: len(text)})
	} else if strings.HasSuffix(text[:name], ";") {
		found = append(found, group(toSemi.FindStringSubmatchIndex(text[from:]), from))
	}
	return found
}
