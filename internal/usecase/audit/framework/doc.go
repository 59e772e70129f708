// Package framework works out what a service's Kafka clients get from its configuration file.
//
// A framework stands between the file and the client library. It picks its own keys out of the file, fills in
// placeholders, adds defaults and overrides some of what the user wrote. It also decides what no client property does:
// when offsets are committed, whether a send is awaited, and what becomes of a record that keeps failing.
//
// The package knows no client's defaults or rules. It never loads a class that a file names, nor contacts an address.
package framework
