// Package testenv gives unit tests an Environment with no cluster, and shows its history as lines of text.
package testenv
