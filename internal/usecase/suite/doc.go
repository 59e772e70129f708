// Package suite runs many scenarios, and holds each to what it expects.
package suite
