// Package audit tests the client properties that a team deploys.
//
// An audit has five steps:
//
//  1. Read the files as their framework does, to get each client's properties (files.go, framework).
//  2. Apply the library's defaults and rules, and what the service does around it, to get a model (model.go).
//  3. Run the model as a scenario (job.go), under the faults that could break it (plan.go).
//  4. Report what held (held.go), and which assumptions the answer hangs on (assumptions.go).
//  5. Find the fewest changes that leave no risk (change.go), make them a patch (fix.go), and run the patched files
//     under the same faults.
//
// With several files of a role, there is a model of each producer with each consumer (setup.go), and one run of
// them all.
//
// The model chooses the faults and the change, and can withhold a pass. Only a run can show a violation.
//
// Of the files, only the values of honoured properties go any further. So no secret can reach an output, and no
// address is contacted.
package audit
