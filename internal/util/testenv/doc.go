// Package testenv lets a test say what it needs of the machine.
package testenv
