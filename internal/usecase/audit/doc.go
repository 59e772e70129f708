// Package audit puts the properties that a team deploys on trial.
//
// It reads the files, applies a client library's defaults and implicit rules, and makes a scenario
// of the result. A small model says which anomalies the settings leave open. That model chooses the
// faults and the change to propose, and can withhold a pass. It never makes a violation: only a
// run does, and a second run proves the change.
//
// Of the files, only the values of honoured properties go any further. So no secret can reach an
// output, and no address is contacted.
package audit
