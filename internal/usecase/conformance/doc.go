// Package conformance checks that a driver follows the line protocol and honours its settings.
//
// A session starts one driver process, as a producer or a consumer, against a private broker of the
// embedded cluster's kind. It then goes through the rules of that role in order. The broker records
// what the library's requests carry, so a setting is judged by the wire and not by the driver's word.
//
// [Test] runs sessions with contrasting settings, so that no fixed value passes. [Precheck] runs one
// for each way in which a scenario uses the user's own driver, before the run.
//
// The rules test a driver, not its library: read_committed must reach the broker, but hiding aborted
// records is for a scenario to test. Of the time-outs and sizes, only those with a rule are checked.
package conformance
