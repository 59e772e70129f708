// Command bench compares the time from `ordeal run` to its first acks=all acknowledgement with a
// plain start of the same jars, and measures the cluster's memory.
package main
