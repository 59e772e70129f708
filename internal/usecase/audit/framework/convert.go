package framework

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A converter turns a value into the text that a client gets, as Spring would. Its error quotes no value.
type converter func(string) (string, error)

func toText(value string) (string, error) { return value, nil }

func toBoolean(value string) (string, error) {
	switch strings.ToLower(value) {
	case "true", "on", "yes", "1":
		return "true", nil
	case "false", "off", "no", "0":
		return "false", nil
	}
	return "", errors.New("its value must be true or false")
}

var hexadecimal = regexp.MustCompile(`^(-?)(?:0[xX]|#)`)

func toInteger(value string) (string, error) {
	base := 10
	if hexadecimal.MatchString(value) {
		value, base = hexadecimal.ReplaceAllString(value, "$1"), 16
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(value, " ", ""), base, 32)
	if err != nil {
		return "", errors.New("its value must be a whole number, up to " + maxInt)
	}
	return strconv.FormatInt(n, 10), nil
}

// positive refuses a number that another converter gives, unless it is above 0.
func positive(convert converter) converter {
	return func(value string) (string, error) {
		n, err := convert(value)
		if err == nil && (n == "0" || strings.HasPrefix(n, "-")) {
			return "", errors.New("its value must be above 0")
		}
		return n, err
	}
}

func toEnum(choices ...string) converter {
	return func(value string) (string, error) {
		for _, choice := range choices {
			if uniform(choice) == uniform(value) {
				return choice, nil
			}
		}
		return "", errors.New("its value must be one of " + strings.Join(choices, ", "))
	}
}

var (
	amount    = regexp.MustCompile(`^([+-]?\d{1,18})([a-zA-Z]{0,2})$`)
	byteUnits = map[string]int64{"": 1, "B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}
	timeUnits = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "": time.Millisecond, "ms": time.Millisecond,
		"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
	isoDuration = regexp.MustCompile(`(?i)^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d*)?)S)?)?$`)
)

func toBytes(value string) (string, error) {
	match := amount.FindStringSubmatch(strings.ReplaceAll(value, " ", ""))
	if match == nil || byteUnits[match[2]] == 0 {
		return "", errors.New("its value must be a size, such as 16384 or 16KB")
	}
	n, _ := strconv.ParseInt(match[1], 10, 64) // It has at most 18 digits.
	return strconv.FormatInt(n*byteUnits[match[2]], 10), nil
}

func toMilliseconds(value string) (string, error) {
	var total float64
	add := func(number string, unit time.Duration) {
		n, _ := strconv.ParseFloat(number, 64) // A part that is left out counts as 0.
		total += n * float64(unit)
	}
	simple, iso := amount.FindStringSubmatch(value), isoDuration.FindStringSubmatch(value)
	switch {
	case simple != nil && timeUnits[strings.ToLower(simple[2])] != 0:
		add(simple[1], timeUnits[strings.ToLower(simple[2])])
	case iso != nil && strings.Join(iso[1:], "") != "":
		for i, unit := range []string{"d", "h", "m", "s"} {
			add(iso[i+1], timeUnits[unit])
		}
	default:
		return "", errors.New("its value must be a duration, such as 500, 500ms or 5s")
	}
	return strconv.FormatFloat(math.Trunc(total/float64(time.Millisecond)), 'f', 0, 64), nil
}
