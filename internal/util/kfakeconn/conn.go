package kfakeconn

import (
	"encoding/binary"
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	sizeBytes = 4
	// requestStart is a request's size, key, version and correlation id.
	requestStart = sizeBytes + 2 + 2 + 4
	// responseStart is a response's size and correlation id.
	responseStart = sizeBytes + 4
)

// Wrap returns the broker's side of a connection, for kfake to use.
func Wrap(c net.Conn) net.Conn { return &conn{Conn: c} }

type conn struct {
	net.Conn
	// start holds what has been read of a request's start, and left counts the bytes that follow that.
	start []byte
	left  int
	// offsetFetches holds the version of each unanswered OffsetFetch, by its correlation id.
	offsetFetches sync.Map
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	for read := p[:n]; len(read) > 0; {
		if c.left > 0 {
			skipped := min(c.left, len(read))
			c.left -= skipped
			read = read[skipped:]
			continue
		}
		c.start = append(c.start, read[0])
		read = read[1:]
		if len(c.start) == requestStart {
			c.noteRequest()
		}
	}
	return n, err
}

func (c *conn) noteRequest() {
	size := int(binary.BigEndian.Uint32(c.start))
	key := kmsg.Key(binary.BigEndian.Uint16(c.start[4:]))
	version := int16(binary.BigEndian.Uint16(c.start[6:]))
	if key == kmsg.OffsetFetch {
		c.offsetFetches.Store(binary.BigEndian.Uint32(c.start[8:]), version)
	}
	c.left = sizeBytes + size - requestStart
	c.start = c.start[:0]
}

// Write takes one whole response, which is how kfake writes.
func (c *conn) Write(p []byte) (int, error) {
	if len(p) < responseStart {
		return c.Conn.Write(p)
	}
	version, found := c.offsetFetches.LoadAndDelete(binary.BigEndian.Uint32(p[sizeBytes:]))
	if !found {
		return c.Conn.Write(p)
	}
	response := &kmsg.OffsetFetchResponse{Version: version.(int16)}
	header := responseStart
	if response.IsFlexible() {
		header++ // for its tagged fields, of which there are none
	}
	if err := response.ReadFrom(p[header:]); err != nil {
		return 0, err
	}
	fillMetadata(response)
	corrected := response.AppendTo(append([]byte(nil), p[:header]...))
	binary.BigEndian.PutUint32(corrected, uint32(len(corrected)-sizeBytes))
	if _, err := c.Conn.Write(corrected); err != nil {
		return 0, err
	}
	return len(p), nil
}

// fillMetadata gives an offset without metadata the empty string, as Kafka does. kfake gives null, which the protocol
// allows and some clients cannot read.
func fillMetadata(response *kmsg.OffsetFetchResponse) {
	fill := func(metadata **string) {
		if *metadata == nil {
			*metadata = new("")
		}
	}
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			fill(&topic.Partitions[i].Metadata)
		}
	}
	for _, group := range response.Groups {
		for _, topic := range group.Topics {
			for i := range topic.Partitions {
				fill(&topic.Partitions[i].Metadata)
			}
		}
	}
}
