// Package render is the inverse of bind: it writes a struct as the shortest YAML that gives it.
package render
