package bind

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

var (
	decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)
	// 2.000 is two thousand in much of the world.
	groupedByDots = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}\.\d{3}$`)
	spacedUnit    = regexp.MustCompile(`\s*([a-zµμ]+)\s*`)
)

// scalar sets v from the text that was typed, whether or not it was in quotes.
func scalar(v reflect.Value, t *shape.Type, typed string) error {
	text := strings.TrimSpace(typed)
	switch t.Kind {
	case shape.Text:
		return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case shape.Bool:
		return setBool(v, t, text)
	case shape.Int:
		return setInt(v, t, text)
	case shape.Float:
		f, ok := number(text)
		if !ok {
			return wrongType(t, text)
		}
		v.SetFloat(f)
		return within(f, t, text, number)
	case shape.Duration:
		return setDuration(v, t, text)
	default:
		if len(t.Words) == 0 {
			v.SetString(typed)
			return nil
		}
		word, ok := spelling.Find(text, t.Words)
		if !ok {
			return fmt.Errorf("unknown value %s; %s", spelling.Quote(text), spelling.Hint(text, t.Words))
		}
		v.SetString(word)
		return nil
	}
}

func wrongType(t *shape.Type, text string) error {
	return fmt.Errorf("expected %s, found %s", expected(t), spelling.Quote(text))
}

func setBool(v reflect.Value, t *shape.Type, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return wrongType(t, text)
	}
	return nil
}

// number reads decimal notation. A leading zero does not make it octal.
func number(text string) (float64, bool) {
	f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return f, err == nil && decimal.MatchString(text)
}

func setInt(v reflect.Value, t *shape.Type, text string) error {
	if groupedByDots.MatchString(text) {
		return fmt.Errorf("%s is ambiguous; write a whole number without separators", text)
	}
	f, ok := number(text)
	if !ok || f != math.Trunc(f) {
		return wrongType(t, text)
	}
	if err := within(f, t, text, number); err != nil {
		return err
	}
	exact := math.Abs(f) < 1<<53
	switch {
	case exact && v.CanInt() && !v.OverflowInt(int64(f)):
		v.SetInt(int64(f))
	case exact && v.CanUint() && f >= 0 && !v.OverflowUint(uint64(f)):
		v.SetUint(uint64(f))
	default:
		return fmt.Errorf("%s is out of range; use a number nearer to zero", spelling.Quote(text))
	}
	return nil
}

func duration(text string) (time.Duration, bool) {
	d, err := time.ParseDuration(spacedUnit.ReplaceAllString(strings.ToLower(text), "$1"))
	return d, err == nil
}

func setDuration(v reflect.Value, t *shape.Type, text string) error {
	d, ok := duration(text)
	if _, bare := number(text); bare && !ok {
		return fmt.Errorf("%s is ambiguous without a unit; write %ss for seconds or %sms for milliseconds",
			text, text, text)
	}
	if !ok {
		return wrongType(t, text)
	}
	if d < 0 && !t.Signed() {
		return fmt.Errorf("%s is negative; use %s or more", text, cmp.Or(t.Min, "0s"))
	}
	v.SetInt(int64(d))
	return within(d, t, text, duration)
}

func within[T cmp.Ordered](value T, t *shape.Type, text string, parse func(string) (T, bool)) error {
	if least, ok := parse(t.Min); ok && value < least {
		return fmt.Errorf("%s is too small; the least is %s", text, t.Min)
	}
	if most, ok := parse(t.Max); ok && value > most {
		return fmt.Errorf("%s is too large; the limit is %s", text, t.Max)
	}
	return nil
}
