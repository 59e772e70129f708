// Package suite runs many scenarios, and compares each result with what its scenario expects.
package suite
