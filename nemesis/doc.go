// Package nemesis breaks a cluster and its clients on a seeded schedule, and records what it did.
//
// A scenario's [Fault]s are checked by [Validate], fitted to one host by [NewPlan], and fired by [Nemesis.Run].
// A firing resolves its target, injects the fault, holds it, repairs it and returns a proof that it landed.
// A proof is measured: an exit status, a packet counter, new metadata.
//
// Each kind of fault is an [Action] in a file of its own, fault_NAME.go, and a line of the list in kinds.go.
// The loader, the schema, mix and hunt learn of it from that list. kind.go has all that a kind can declare, and
// halt.go, links.go and wire.go have the steps that kinds share. After adding one, run `go generate ./scenarios`.
//
// A seed fixes when each fault fires and what it draws. Roles are resolved when it fires, so the
// node that "leader" means follows the timing of real brokers, which no seed fixes.
package nemesis
