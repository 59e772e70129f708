package dumptest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// AppendKcat appends the line of `kcat -J`, from broker 0.
func AppendKcat(line []byte, r *kgo.Record) []byte {
	line = append(append(line, `{"topic":"`...), r.Topic...)
	line = strconv.AppendInt(append(line, `","partition":`...), int64(r.Partition), 10)
	line = strconv.AppendInt(append(line, `,"offset":`...), r.Offset, 10)
	line = strconv.AppendInt(append(line, `,"tstype":"create","ts":`...), r.Timestamp.UnixMilli(), 10)
	line = append(line, `,"broker":0`...)
	before := `,"headers":[`
	for _, header := range r.Headers {
		line = appendString(append(line, before...), []byte(header.Key))
		line = appendString(append(line, ','), header.Value)
		before = ","
	}
	if len(r.Headers) > 0 {
		line = append(line, ']')
	}
	line = appendString(append(line, `,"key":`...), r.Key)
	line = appendString(append(line, `,"payload":`...), r.Value)
	return append(line, "}\n"...)
}

// appendString leaves bytes that are not UTF-8 as they are, which no encoder of JSON in Go does.
func appendString(line, text []byte) []byte {
	if text == nil {
		return append(line, "null"...)
	}
	line = append(line, '"')
	for _, b := range text {
		if b >= ' ' && b != '"' && b != '\\' {
			line = append(line, b)
		} else if i := strings.IndexByte("\"\\\b\f\n\r\t", b); i >= 0 {
			line = append(line, '\\', `"\bfnrt`[i])
		} else {
			line = fmt.Appendf(line, `\u%04X`, b)
		}
	}
	return append(line, '"')
}

// AppendConsole appends the line of a console consumer that prints the timestamp, partition, offset, headers and key.
func AppendConsole(line []byte, r *kgo.Record) []byte {
	orNull := func(text []byte) string {
		if text == nil {
			return "null"
		}
		return string(text)
	}
	var headers []string
	for _, header := range r.Headers {
		headers = append(headers, header.Key+":"+orNull(header.Value))
	}
	if headers == nil {
		headers = []string{"NO_HEADERS"}
	}
	return fmt.Appendf(line, "CreateTime:%d\tPartition:%d\tOffset:%d\t%s\t%s\t%s\n",
		r.Timestamp.UnixMilli(), r.Partition, r.Offset, strings.Join(headers, ","), orNull(r.Key), orNull(r.Value))
}
