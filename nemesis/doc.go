// Package nemesis breaks a cluster and its clients on a seeded schedule, and records what it did.
//
// A scenario's [Fault]s are checked by [Validate], fitted to one kind of cluster by [NewPlan], and
// fired by [Nemesis.Run]. Each kind of fault carries its test of where it applies, its repair and its proof
// of landing. A proof is measured: an exit status, a packet counter, new metadata.
//
// A seed fixes when each fault fires and what it draws. Roles are resolved when it fires, so the
// node that "leader" means follows the timing of real brokers, which no seed fixes.
package nemesis
