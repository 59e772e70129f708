// Package dumptest prints records as kcat and the console consumer do, for tests and benchmarks. A long test of
// `ordeal scan` compares it with the real tools, byte for byte.
package dumptest
