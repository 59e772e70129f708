// Package tool runs a program of this machine, such as Maven.
package tool
