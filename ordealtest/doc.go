// Package ordealtest runs Ordeal's scenarios from `go test`:
//
//	func TestPaymentsAreBookedOnce(t *testing.T) {
//		ordealtest.Verify(t, "testdata/payments.yaml")
//	}
//
// It needs no TestMain and no installed program. The test runs on real Kafka if a Docker daemon
// answers, and otherwise on the embedded cluster; [VerifyWith] can insist on either.
//
// `go test` never reuses the pass of a package that has run a scenario, since it cannot know what that depended on.
package ordealtest
