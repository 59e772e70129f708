package driverproc

import "github.com/ordeal-harness/ordeal/drivers/protocol"

// Names that go once nothing uses them.
const (
	Assigned = protocol.Assigned
	Revoked  = protocol.Revoked
	Reset    = protocol.Reset
	Record   = protocol.Record
	OK       = protocol.OK
	Error    = protocol.Error
)

// Line is protocol.Line.
type Line = protocol.Line

// Tell is Send.
func (d *Driver) Tell(line string) { d.Send(line) }

// Hear is Receive.
func (d *Driver) Hear(expected ...string) (Line, bool) { return d.Receive(expected...) }
