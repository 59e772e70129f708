// Package audit tests the client properties that a team deploys.
//
// An audit has four steps:
//
//  1. Read the files, and sort their lines into known, ignored and unmodelled properties (files.go, spring.go).
//  2. Apply the library's defaults and implicit rules, which its driver's manifest gives, to get a model (model.go).
//  3. Run the model as a scenario, under the faults that could break it (plan.go), and report what held (held.go).
//  4. Find the fewest changes that leave no risk, and run those under the same faults (change.go).
//
// The model chooses the faults and the change, and can withhold a pass. Only a run can show a violation.
//
// Of the files, only the values of honoured properties go any further. So no secret can reach an output, and no
// address is contacted.
package audit
