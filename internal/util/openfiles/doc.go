// Package openfiles counts the times that this process was refused a socket for its limit on open files. A burst of
// connections can reach the limit and recede between two looks at the open files, but not without a refusal.
package openfiles
