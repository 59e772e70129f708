package input

import "strings"

// Clip returns the start of a piece of input, safe to put in a message.
func Clip(text []byte) string { return ClipTo(text, 60) }

// ClipTo is Clip for at most size bytes.
func ClipTo(text []byte, size int) string {
	suffix := ""
	if len(text) > size {
		text = text[:size]
		suffix = "..."
	}
	return strings.Map(func(r rune) rune { return max(r, ' ') }, string(text)) + suffix
}
