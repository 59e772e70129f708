package secret

import (
	"regexp"
	"strings"
)

const loginFlags = `-[sSfLkv]*u|--(?:proxy-)?user|--?(?:[a-z]+-)?auth`

var (
	loginFlag = regexp.MustCompile(`^(?:` + loginFlags + `)$`)
	// login matches a flag and a user, and then the password. The user may touch -u.
	login = regexp.MustCompile(`(?:^|[\s"'])(?:(` + loginFlags + `)[ =](["']?[^\s:"']*)|-[sSfLkv]*u(["']?[\w.@-]+)):`)
	// passwordAfter is by the quotation mark that opens the user.
	passwordAfter = map[string]*regexp.Regexp{
		`"`: regexp.MustCompile(`^[^"]*`), `'`: regexp.MustCompile(`^[^']*`), "": regexp.MustCompile(`^[^\s"']*`),
	}
	aNumber = regexp.MustCompile(`^\d+$`)
	aGroup  = regexp.MustCompile(`^(\d+|[a-z]+)$`)
)

// logins returns the password of each USER:PASSWORD that follows a flag such as curl's -u.
func (t Text) logins() (found []span) {
	text := t.Value
	add := func(user string, from, to int, sure bool) {
		value := text[from:to]
		// These are `date -u +%H:%M`, a URL, and the colon of ${USER:-me}.
		if strings.HasPrefix(user, "+") || strings.HasPrefix(value, "//") ||
			strings.Count(user, "${") > strings.Count(user, "}") {
			return
		}
		// Away from curl, -u may take USER:GROUP.
		sure = sure || strings.Contains(t.earlier, "curl") || strings.Contains(text[:from], "curl")
		if sure && !aNumber.MatchString(user) || !aGroup.MatchString(value) || distinctive(value) {
			found = append(found, span{from, to, "PASSWORD"})
		}
	}
	if user, _, both := strings.Cut(text, ":"); both && loginFlag.MatchString(t.Name) {
		add(user, len(user)+1, len(text), strings.HasSuffix(t.Name, "auth"))
	}
	for _, match := range login.FindAllStringSubmatchIndex(text, -1) {
		at := group(match[2:], 0)
		from := match[1]
		user := strings.TrimLeft(text[at.from:at.to], `"'`)
		password := passwordAfter[text[at.from:at.to-len(user)]].FindString(text[from:])
		add(user, from, from+len(password), match[2] >= 0)
	}
	return found
}
