//go:build no_group_metadata

package main

import "driver/protocol"

// newTransactor is nil, since the manifest rules transactional-commit out for this version.
var newTransactor func(protocol.Settings, string, protocol.Output) (protocol.Transactor, error)
