package tree

import (
	"strings"
)

// Comment returns the first line with any words in the comment that opens text, or "".
func Comment(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line == "---" || strings.HasPrefix(line, "%") {
			continue
		}
		if !strings.HasPrefix(line, "#") {
			break
		}
		line = strings.TrimLeft(line, "# \t")
		// A rule of dashes and a line addressed to an editor say nothing about the file.
		if strings.Trim(line, "-=*# ") != "" && !strings.HasPrefix(line, "yaml-language-server:") {
			return line
		}
	}
	return ""
}
