package scan

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

var (
	days = regexp.MustCompile(`^(\d{1,4})d$`)
	// epochMilliseconds has too many digits for seconds.
	epochMilliseconds = regexp.MustCompile(`^\d{12,14}$`)
)

// ParseInstant reads a time before now, as in 90m or 3d, an RFC 3339 time, or Kafka's milliseconds since the epoch. A
// time with no zone is refused, since the morning after an incident is no time to guess one.
func ParseInstant(text string, now time.Time) (time.Time, error) {
	if ago, err := time.ParseDuration(text); err == nil && ago > 0 {
		return now.Add(-ago), nil
	}
	if match := days.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1])
		return now.Add(-time.Duration(count) * 24 * time.Hour), nil
	}
	if epochMilliseconds.MatchString(text) {
		milliseconds, _ := strconv.ParseInt(text, 10, 64)
		return time.UnixMilli(milliseconds), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil && t.Unix() >= 0 {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time; give how long ago, as in 2h or 3d, a time with its zone, "+
		"as in 2026-01-31T23:00:00Z, or milliseconds since the epoch", text)
}
