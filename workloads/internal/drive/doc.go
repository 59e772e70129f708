// Package drive sends the load to a program that produces, over HTTP, and follows the log that the program writes.
//
// The program's answer stands for the acknowledgement: 2xx is OK, with no offset, and all else is unknown. Nothing is
// sent twice. Each key has a caller of its own, who waits for one answer before the next request, so the order that
// the log must keep is that of each key.
package drive
