// Package scan reads a topic that Ordeal did not write, live or from dumps, and has topiccheck judge it.
//
// Workers decode records and find the user's fields in them. One at a time, and in the order of reading, they add those
// fields to the log. A payload goes no further than its worker.
package scan
