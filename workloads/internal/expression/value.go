package expression

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/expr-lang/expr/vm/runtime"
)

const (
	// tolerance is the relative error of a few steps of floating-point arithmetic.
	tolerance = 1e-14
	// wholeTolerance allows for the error that a sum of many fractions gathers.
	wholeTolerance = 1e-6
	// exactFloats is the bound below which a float64 has every whole number.
	exactFloats = 1 << 53
)

// Decode returns a JSON document with each whole number as an int, or else the text itself.
func Decode(data []byte) (value any, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a float64 would round a large id
	if !json.Valid(data) || decoder.Decode(&value) != nil {
		return string(data), false
	}
	return withNumbers(value), true
}

func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, ok := number(string(v)); ok {
			return n
		}
		return string(v)
	case []any:
		for i := range v {
			v[i] = withNumbers(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = withNumbers(v[name])
		}
	}
	return value
}

// number returns an int or a float64 for a number, or for a text that spells one.
func number(value any) (any, bool) {
	switch v := value.(type) {
	case int:
		return v, true
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < exactFloats {
			return int(v), true
		}
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	case string:
		if n, err := strconv.Atoi(v); err == nil {
			return n, true
		}
		if f, err := strconv.ParseFloat(v, 64); err == nil {
			return number(f)
		}
	}
	return nil, false
}

// same is ==. Two texts are equal only letter for letter, so that the keys "01" and "1" stay apart.
func same(a, b any) bool {
	_, aIsText := a.(string)
	_, bIsText := b.(string)
	x, aIsNumber := number(a)
	y, bIsNumber := number(b)
	if !aIsNumber || !bIsNumber || aIsText && bIsText {
		return runtime.Equal(a, b)
	}
	_, xIsWhole := x.(int)
	_, yIsWhole := y.(int)
	if xIsWhole && yIsWhole {
		return x == y
	}
	f := runtime.ToFloat64(x)
	g := runtime.ToFloat64(y)
	return math.Abs(f-g) <= tolerance*max(math.Abs(f), math.Abs(g), 1)
}

// Whole returns a value that is a whole number, however it is spelt.
func Whole(value any) (int64, bool) {
	switch n, _ := number(value); n := n.(type) {
	case int:
		return int64(n), true
	case float64:
		rounded := math.Round(n)
		return int64(rounded), math.Abs(n-rounded) < wholeTolerance && math.Abs(n) < exactFloats
	}
	return 0, false
}

// Text spells a value. A whole number has no fraction and no exponent.
func Text(value any) string {
	if f, isFloat := value.(float64); isFloat {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
