// Package child runs a program that is on trial, or a fault command. The program and all that it starts can be killed
// and frozen as one, and end when Ordeal does, even if Ordeal is killed.
package child
