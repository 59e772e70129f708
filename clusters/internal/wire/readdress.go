package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Remote makes proxies stand in front of brokers that do not advertise them.
type Remote struct {
	// Dial opens a connection that is ready for any request. Each Write to it holds whole requests.
	Dial func(ctx context.Context, addr string) (net.Conn, error)
	// Ports holds the port of each broker's proxy.
	Ports map[int32]int32
	// Admits, if set, says whether a client may be served.
	Admits func(ctx context.Context, client net.Conn) bool
}

// readdress returns a response in which every broker has its proxy's address. It returns nil for
// one that it cannot read, which could lead a client around the proxies.
func (r *Remote) readdress(h header, frame, body []byte) []byte {
	switch kmsg.Key(h.key) {
	case kmsg.ApiVersions, kmsg.Metadata, kmsg.FindCoordinator, kmsg.DescribeCluster, kmsg.Produce, kmsg.Fetch,
		kmsg.ShareFetch, kmsg.ShareAcknowledge:
	default:
		return frame
	}
	resp := kmsg.ResponseForKey(h.key)
	resp.SetVersion(h.version)
	err := resp.ReadFrom(body)
	if versions, ok := resp.(*kmsg.ApiVersionsResponse); ok {
		if err != nil || versions.ErrorCode != 0 {
			return frame // a refusal has the oldest format, and the client asks again
		}
		for i, key := range versions.ApiKeys {
			if known := kmsg.RequestForKey(key.ApiKey); known != nil {
				versions.ApiKeys[i].MaxVersion = min(key.MaxVersion, known.MaxVersion())
			}
		}
		return h.responseFrame(resp)
	}
	switch {
	case err != nil:
		return nil
	case r.rewrite(reflect.ValueOf(resp).Elem()):
		return h.responseFrame(resp)
	}
	return frame
}

// rewrite changes the addresses in a message, and says whether it had any. A broker that has joined
// since the start gets port 0, which nobody can dial.
func (r *Remote) rewrite(v reflect.Value) (changed bool) {
	if host := v.FieldByName("Host"); host.IsValid() && host.String() != "" {
		host.SetString("127.0.0.1")
		v.FieldByName("Port").SetInt(int64(r.Ports[int32(v.FieldByName("NodeID").Int())]))
		changed = true
	}
	for _, name := range []string{"Brokers", "Coordinators", "NodeEndpoints"} {
		list := v.FieldByName(name)
		for i := 0; list.IsValid() && i < list.Len(); i++ {
			changed = r.rewrite(list.Index(i)) || changed
		}
	}
	return changed
}

// ErrNoAnswer marks a connection that was made, and on which no Kafka answered.
var ErrNoAnswer = errors.New("the broker closed the connection, or did not answer as Kafka does")

// OwnCorrelation is the correlation id of Exchange's requests. Clients count up from zero, so none uses it.
const OwnCorrelation = -1

// Exchange makes one request on a connection that has no other.
func Exchange(conn io.ReadWriter, req kmsg.Request) (kmsg.Response, error) {
	const largest = 1 << 20
	h := header{key: req.Key(), version: req.GetVersion(), correlation: OwnCorrelation, flexible: req.IsFlexible()}
	formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID("ordeal-harness"))
	_, err := conn.Write(formatter.AppendRequest(nil, req, h.correlation))
	var frame []byte
	if err == nil {
		frame, err = readFrame(conn, largest)
	}
	if err == nil {
		frame, err = h.responseBody(frame)
	}
	resp := req.ResponseKind()
	if err == nil {
		err = resp.ReadFrom(frame)
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNoAnswer, err)
	}
	return resp, nil
}
