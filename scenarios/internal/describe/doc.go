// Package describe writes a shape out for people and their editors: as a JSON Schema, and as a key
// reference in Markdown.
package describe
