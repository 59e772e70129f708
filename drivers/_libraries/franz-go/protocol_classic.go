//go:build classic_protocol

package main

import "github.com/twmb/franz-go/pkg/kgo"

func newProtocol(string) []kgo.Opt { panic("the manifest rules KIP-848 out for this version") }
