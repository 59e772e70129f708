// Package produce runs a workload's producers.
//
// Producers has a slot for each producer, and keeps one in it through crashes and a handover. A producer draws its
// records from a source that the seed fixes, records their sends, and hands them to the built-in client or a driver at
// its share of the rate. A send's outcome is recorded when the client reports it, and never for a crashed producer's
// errors.
//
// If the producers come from several entries of the scenario, the writers of one key take turns: see turns.
package produce
