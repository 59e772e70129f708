// Package need lets a test say what it needs of the machine.
package need
