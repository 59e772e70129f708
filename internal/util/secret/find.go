package secret

import (
	"regexp"
	"slices"
	"strings"
)

// span is a part of a text. If it is a secret, name suggests a variable for it.
type span struct {
	from, to int
	name     string
}

var (
	secretWord = regexp.MustCompile(`(^|_)PASS$|_PWD$|USER_INFO$|` +
		`(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|APIKEY|CREDENTIALS?|AUTHORIZATION)\d*(_|$)|` +
		`(API|ACCESS|ACCOUNT|APP|AUTH|PRIVATE|MASTER|ENCRYPTION|SIGNING|LICENSE|KEYSTORE)_KEY`)
	// aboutASecret matches names such as PASSWORD_FILE and --no-password, whose value is not the secret.
	aboutASecret = regexp.MustCompile(`^(NO|ASK)_|_(FILE|PATH|DIR|LOCATION|URL|URI|ENDPOINT|HOST|PORT|NAME|` +
		`USER|USERNAME|ID|TYPE|SOURCE|TOPIC|TTL|MS|SECONDS|TIMEOUT|LENGTH|SIZE|LIMIT|COUNT|STDIN|ENV|ENABLED?)$`)
	camelCase   = regexp.MustCompile(`([a-z])([A-Z])`)
	punctuation = regexp.MustCompile(`[^A-Z0-9]+`)
	aSwitch     = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off|)$`)
	aDirectory  = regexp.MustCompile(`^(/|~|\.\.?(/|$)|[A-Z]:\\)`)

	// A password with a slash cannot begin with a digit here, or http://host:80/a@b would have one.
	urlPassword = regexp.MustCompile(`://[^\s:/"]*:([^\s/"]+|[^\s/"\d][^\s"@]*)@|\w:([^\s/"]+)@tcp\(|` +
		`jdbc:oracle:\w+:[\w$#]+/(?:\\?"([^"]*?)\\?"|([^\s"]+))@`)
	urlUser       = regexp.MustCompile(`https?://([\w-]+)(?::[^\s/"@]*)?@`)
	aToken        = regexp.MustCompile(`^(gh[pousr]_|github_pat_|glpat-)`)
	withDefault   = regexp.MustCompile(`\$\{(\w+):?[-=](?:"([^{}"]*)"|'([^{}']*)'|([^{}]*))\}`)
	flagAndValue  = regexp.MustCompile(`^(?:-D|--?)([A-Za-z][\w.-]*)=|^([A-Z]\w*)=`)
	fromTheShell  = regexp.MustCompile("^(`|\\$[A-Za-z_({])")
	namingInProse = regexp.MustCompile(`([A-Za-z][\w.-]*)["']? ?[:=,]`)
)

// variableFor spells a name as a variable: --db-password and dbPassword are both DB_PASSWORD.
func variableFor(name string) string {
	name = strings.ToUpper(camelCase.ReplaceAllString(name, "${1}_$2"))
	return strings.TrimLeft(strings.Trim(punctuation.ReplaceAllString(name, "_"), "_"), "0123456789_")
}

func isSecret(name string) bool {
	name = variableFor(name)
	return secretWord.MatchString(name) && !aboutASecret.MatchString(name)
}

// holdsSecret is isSecret for a name whose value is known. PWD is a password, unless it is a directory.
func holdsSecret(name, value string) bool {
	return isSecret(name) || variableFor(name) == "PWD" && !aDirectory.MatchString(value)
}

// distinctive says that a secret is not a word or number that a text could hold by chance.
func distinctive(value string) bool {
	only := func(chars string) bool { return strings.Trim(value, chars) == "" }
	return len(value) >= 16 || len(value) >= 6 && !only("abcdefghijklmnopqrstuvwxyz") && !only("0123456789")
}

// group returns the first group that took part in a match at offset in a text.
func group(match []int, offset int) (s span) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return span{from: offset + match[i], to: offset + match[i+1]}
		}
	}
	return s
}

func groups(pattern *regexp.Regexp, text, name string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		s := group(match, 0)
		spans = append(spans, span{s.from, s.to, name})
	}
	return spans
}

// inURLs returns the passwords of a text's URLs, and the tokens that stand in the place of a user.
func inURLs(text, name string) []span {
	tokens := slices.DeleteFunc(groups(urlUser, text, variableFor(name+" token")), func(s span) bool {
		user := text[s.from:s.to]
		return !aToken.MatchString(user) && (len(user) < 20 || !strings.ContainsAny(user, "0123456789"))
	})
	return append(groups(urlPassword, text, variableFor(name+" password")), tokens...)
}

// find returns the secrets of a text. They may overlap: a whole value comes with the secrets inside it.
func (t Text) find() (found []span) {
	text := t.Value
	whole := span{0, len(text), t.Name}
	quotes := t.quotes()
	if match := flagAndValue.FindStringSubmatchIndex(text); match != nil && !t.Script && !isSecret(t.Name) {
		name := group(match, 0)
		whole.from = match[1]
		whole.name = text[name.from:name.to]
	}
	if t.Name != "PWD" && holdsSecret(whole.name, text[whole.from:]) {
		found = append(found, whole)
	}
	found = slices.Concat(found, inURLs(text, whole.name), t.logins(), t.named(quotes))
	for _, match := range withDefault.FindAllStringSubmatchIndex(text, -1) {
		s := group(match[2:], 0)
		name := text[match[2]:match[3]]
		around := slices.IndexFunc(found, func(f span) bool { return f.from <= match[0] && match[0] < f.to })
		if isSecret(name) {
			found = append(found, span{s.from, s.to, name})
		} else if around >= 0 {
			found = append(found, span{s.from, s.to, found[around].name})
		}
	}
	return slices.DeleteFunc(found, func(s span) bool {
		// In a script, $NAME is not a password, but where the shell finds one.
		value := text[s.from:s.to]
		return aSwitch.MatchString(value) || t.Script && fromTheShell.MatchString(value) && !keptAsItIs(text, quotes, s)
	})
}

// InComment says whether a comment may hold a secret, as a setting that is commented out does.
func (s *Set) InComment(comment string) bool {
	for _, match := range namingInProse.FindAllStringSubmatch(comment, -1) {
		if isSecret(match[1]) {
			return true
		}
	}
	return len(Text{Value: comment, Script: true}.find()) > 0 || s.MaskMessage(comment) != comment
}
