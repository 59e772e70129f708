// Package ordealtest runs Ordeal's scenarios from `go test`:
//
//	func TestPaymentsAreBookedOnce(t *testing.T) {
//		ordealtest.Verify(t, "testdata/payments.yaml")
//	}
//
// It needs no TestMain and no installed program. The test runs on real Kafka if a Docker daemon
// answers, and otherwise on the embedded cluster; [VerifyWith] can insist on either.
//
// `go test` reuses a pass only while no file of the module has changed. It cannot know of a new
// image, or of a daemon that has come up: give it -count=1 for those.
package ordealtest
