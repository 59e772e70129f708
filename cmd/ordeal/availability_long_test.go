//go:build long

package main

import "testing"

func TestACutIsMeasuredOnRealKafka(t *testing.T) {
	daemon(t)
	for _, producers := range loadsUnderACut {
		measuresACut(t, onDocker, producers)
	}
}
