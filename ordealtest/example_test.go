package ordealtest_test

import (
	"testing"

	"github.com/ordeal-harness/ordeal"
	"github.com/ordeal-harness/ordeal/ordealtest"
)

func ExampleVerify() {
	var t *testing.T // the test's own
	ordealtest.Verify(t, "testdata/payments.yaml")
}

func ExampleVerifyWith() {
	var t *testing.T // the test's own
	ordealtest.VerifyWith(t, "testdata/payments.yaml", ordeal.Options{Cluster: "docker", Kafka: "4.0"})
}
