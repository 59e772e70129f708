package dump

import (
	"math"
	"time"

	"github.com/valyala/fastjson"
)

// kcat reads a line of `kcat -J`. That tool copies bytes that are not UTF-8 into its strings, and fastjson keeps them.
// encoding/json would replace them, and so make one key of many.
func (p *Parser) kcat(line []byte) bool {
	envelope, err := p.json.ParseBytes(line)
	if err != nil {
		return false
	}
	partition := natural(envelope.Get("partition"))
	offset := natural(envelope.Get("offset"))
	if partition < 0 || partition >= math.MaxInt32 || offset < 0 {
		return false
	}
	r := &p.record
	r.Partition = int32(partition)
	r.Offset = offset
	if topic := envelope.GetStringBytes("topic"); r.Topic != string(topic) {
		r.Topic = string(topic)
	}
	r.Timestamp = timestamp(natural(envelope.Get("ts")))
	p.decoded = p.decoded[:0]
	r.Key = p.bytesOf(envelope.Get("key"))
	r.Value = p.bytesOf(envelope.Get("payload"))
	r.Headers = r.Headers[:0]
	p.kcatHeaders(envelope.Get("headers"))
	return true
}

// kcatHeaders reads a list of names and values in turn, or a map from each name to its value or values.
func (p *Parser) kcatHeaders(headers *fastjson.Value) {
	for list := headers.GetArray(); len(list) >= 2; list = list[2:] {
		p.addHeader(list[0].GetStringBytes(), p.bytesOf(list[1]))
	}
	headers.GetObject().Visit(func(name []byte, value *fastjson.Value) {
		if values := value.GetArray(); len(values) > 0 {
			value = values[len(values)-1]
		}
		p.addHeader(name, p.bytesOf(value))
	})
}

// bytesOf returns nil for null. What kcat has decoded from Avro is JSON, and not a string.
func (p *Parser) bytesOf(v *fastjson.Value) []byte {
	switch {
	case v == nil || v.Type() == fastjson.TypeNull:
		return nil
	case v.Type() != fastjson.TypeString:
		start := len(p.decoded)
		p.decoded = v.MarshalTo(p.decoded)
		return p.decoded[start:]
	}
	if text := v.GetStringBytes(); len(text) > 0 {
		return text
	}
	return []byte{}
}

// natural returns a negative number for all but a whole number from 0.
func natural(v *fastjson.Value) int64 {
	if v == nil {
		return -1
	}
	n, err := v.Int64()
	if err != nil {
		return -1
	}
	return n
}

// timestamp returns the zero time for Kafka's -1.
func timestamp(milliseconds int64) time.Time {
	if milliseconds < 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}
