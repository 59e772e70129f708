package record

import (
	"bytes"
	"compress/gzip"
	"testing"
)

// A limit on a fetch's bytes bounds a consumer's memory only if records do not unpack to much more.
func TestTheLongestValueDoesNotCompress(t *testing.T) {
	value := make([]byte, 900_000)
	body := Record{ID: 7, Origin: 7, Entity: 3, Seq: 1, Value: 5}
	if sum := body.Put(nil, value); Get(value) != body || sum != Sum(nil, value) {
		t.Fatalf("put %+v, got %+v", body, Get(value))
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(value); err != nil || packer.Close() != nil || packed.Len() < len(value)/2 {
		t.Errorf("%d bytes pack to %d (%v)", len(value), packed.Len(), err)
	}
}
