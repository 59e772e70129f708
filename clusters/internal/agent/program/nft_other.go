//go:build !linux

package main

import (
	"errors"
	"net/netip"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// The agent only ever runs in a Linux container. These let its other code be vetted and tested elsewhere.

func confine(netip.Prefix) error              { return errors.ErrUnsupported }
func addDrop(protocol.Link) error             { return errors.ErrUnsupported }
func removeDrop(protocol.Link) (int64, error) { return 0, errors.ErrUnsupported }
