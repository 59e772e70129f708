package library

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parseValue returns a value as the library would report it, or else what a value must be.
func (l Library) parseValue(d definition, text string) (value, problem string) {
	switch {
	case d.kind == boolKind:
		return l.parseBool(text)
	case d.kind == intKind || d.kind == floatKind:
		return l.parseNumber(d, text)
	case l.Dialect == Java && d.name == OffsetReset && byDuration.MatchString(text) && l.since("4.0"):
		return text, ""
	case d.kind == wordKind || d.kind == exactKind:
		return oneOf(text, d.kind == wordKind, strings.Split(d.valid, ",")...)
	case l.Dialect == Java:
		return l.parseJavaText(d.name, text)
	}
	return parseLibrdkafkaText(d, text)
}

// byDuration matches an ISO 8601 duration that is not negative.
var byDuration = regexp.MustCompile(
	`^by_duration:(?i:P(\d+D|(\d+D)?T(\d+H(\d+M)?(\d+(\.\d*)?S)?|\d+M(\d+(\.\d*)?S)?|\d+(\.\d*)?S)))$`)

func oneOf(text string, anyCase bool, valid ...string) (value, problem string) {
	for _, word := range valid {
		if word == text || anyCase && strings.EqualFold(word, text) {
			return word, ""
		}
	}
	return "", "one of " + strings.Join(valid, ", ")
}

func (l Library) parseBool(text string) (value, problem string) {
	text = strings.ToLower(text)
	if l.Dialect == Librdkafka {
		switch text {
		case "t", "1":
			return "true", ""
		case "f", "0":
			return "false", ""
		}
	}
	return oneOf(text, false, "true", "false")
}

// These match the start of a text as C's strtol and strtod read it. librdkafka ignores the rest, so 30s is 30.
var (
	cInteger = regexp.MustCompile(`^[+-]?(0[xX][[:xdigit:]]+|0[0-7]*|[1-9]\d*)`)
	cFloat   = regexp.MustCompile(`^[+-]?(0[xX][[:xdigit:]]+|(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?)`)
)

func (l Library) parseNumber(d definition, text string) (value, problem string) {
	low, high, _ := strings.Cut(d.valid, "..")
	problem = "a whole number from " + low + " to " + high
	n, valid := new(big.Float), false
	switch {
	case l.Dialect == Java:
		whole, err := strconv.ParseInt(text, 10, 64)
		valid = err == nil
		n.SetInt64(whole)
		if d.name == "compression.gzip.level" && whole == -1 { // It stands for the default.
			low = "-1"
		}
	case javaName(d.name) == Acks && strings.EqualFold(text, "all"):
		return "-1", ""
	case d.kind == floatKind:
		problem = "a number from " + low + " to " + high
		_, valid = n.SetString(cFloat.FindString(text))
	default:
		// A number beyond 64 bits becomes the nearest that is not, and C then keeps the low 32 bits.
		digits := cInteger.FindString(text)
		whole, _ := strconv.ParseInt(digits, 0, 64)
		valid = digits != ""
		n.SetInt64(int64(int32(whole)))
	}
	least, _ := new(big.Float).SetString(low)
	most, _ := new(big.Float).SetString(high)
	if !valid || n.Cmp(least) < 0 || n.Cmp(most) > 0 {
		return "", problem
	}
	return n.Text('f', -1), ""
}

func (l Library) parseJavaText(name, text string) (value, problem string) {
	switch name {
	case Compression: // Old versions check these two only as the client starts.
		return oneOf(text, false, "none", "gzip", "snappy", "lz4", "zstd")
	case securityProtocol:
		return oneOf(text, true, "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	case PartitionerClass:
		if !slices.Contains(l.classes(name), text) {
			return "", "a class that exists, and this version has none of that name"
		}
	case TransactionalID, InstanceID:
		if text == "" {
			return "", "a name, and not empty"
		}
	}
	return text, ""
}

func parseLibrdkafkaText(d definition, text string) (value, problem string) {
	if javaName(d.name) == Partitioner {
		return oneOf(text, false,
			"random", "consistent", "consistent_random", "murmur2", "murmur2_random", "fnv1a", "fnv1a_random")
	}
	return cmp.Or(text, d.byDefault), ""
}
