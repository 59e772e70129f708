//go:build !linux

package agent

import (
	"errors"
	"net/netip"
)

// The agent only ever runs in a Linux container. These let its callers compile elsewhere.

func confine(netip.Prefix) error     { return errors.ErrUnsupported }
func addDrop(Link) error             { return errors.ErrUnsupported }
func removeDrop(Link) (int64, error) { return 0, errors.ErrUnsupported }
