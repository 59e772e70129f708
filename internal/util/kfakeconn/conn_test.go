package kfakeconn

import (
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	return Wrap(c), err
}

func TestAnOffsetWithoutMetadataHasTheEmptyString(t *testing.T) {
	listen := func(string, string) (net.Listener, error) {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		return listener{l}, err
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(2, "topic"), kfake.ListenFn(listen))
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()

	// Version 6 is the first flexible one, and 8 the first with several groups.
	for _, version := range []int16{5, 7, 8} {
		versions := kversion.Stable()
		versions.SetMaxKeyVersion(kmsg.OffsetFetch.Int16(), version)
		client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.MaxVersions(versions))
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		var offsets kadm.Offsets
		offsets.Add(kadm.Offset{Topic: "topic", Partition: 0, At: 7, Metadata: "kept"})
		if err := kadm.NewClient(client).CommitAllOffsets(t.Context(), "group", offsets); err != nil {
			t.Fatal(err)
		}

		request := kmsg.NewPtrOffsetFetchRequest()
		request.Group = "group"
		request.Topics = []kmsg.OffsetFetchRequestTopic{{Topic: "topic", Partitions: []int32{0, 1}}}
		response, err := request.RequestWith(t.Context(), client)
		if err != nil {
			t.Fatal(err)
		}
		stored, absent := response.Topics[0].Partitions[0], response.Topics[0].Partitions[1]
		if stored.Offset != 7 || *stored.Metadata != "kept" {
			t.Errorf("version %d: the stored offset is %+v", version, stored)
		}
		if absent.Offset != -1 || absent.Metadata == nil || *absent.Metadata != "" {
			t.Errorf("version %d: the absent offset is %+v", version, absent)
		}
	}
}
