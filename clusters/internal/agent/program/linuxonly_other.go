//go:build !linux

package main

import (
	"errors"
	"net/netip"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// The agent only ever runs in a Linux container. These let its other code be vetted and tested elsewhere.

type firewall struct{}

func (firewall) confine(netip.Prefix, ...netip.Addr) error { return errors.ErrUnsupported }
func (firewall) addDrop(protocol.Link) error               { return errors.ErrUnsupported }
func (firewall) removeDrop(protocol.Link) (int64, error)   { return 0, errors.ErrUnsupported }

func (*syncGate) open(string) error { return errors.ErrUnsupported }
func runGated([]string) error       { return errors.ErrUnsupported }
func fill(string) error             { return errors.ErrUnsupported }
