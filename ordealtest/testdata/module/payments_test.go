package payments

import (
	"testing"

	"github.com/ordeal-harness/ordeal"
	"github.com/ordeal-harness/ordeal/ordealtest"
)

func TestKeptWithNothingSetUp(t *testing.T) { ordealtest.Verify(t, "testdata/payments.yaml") }

func TestBroken(t *testing.T) { ordealtest.Verify(t, "testdata/retries.yaml") }

func TestInconclusive(t *testing.T) {
	ordealtest.VerifyWith(t, "testdata/missed.yaml", ordeal.Options{Cluster: "embedded"})
}

func TestMissing(t *testing.T) { ordealtest.Verify(t, "testdata/none.yaml") }
