package nodeconfig

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf16"
)

// Encode writes a Java properties file. A value cannot start another line or setting.
func Encode(settings map[string]string) []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text = append(text, name+"="...)
		for _, unit := range utf16.Encode([]rune(settings[name])) {
			if unit < ' ' || unit > '~' || unit == '\\' {
				text = fmt.Appendf(text, `\u%04x`, unit)
			} else {
				text = append(text, byte(unit))
			}
		}
		text = append(text, '\n')
	}
	return text
}
