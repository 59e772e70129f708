// Package driverproc runs a driver as one of a workload's clients. It ties the process to the client's
// lifetime, so that a crash or a freeze reaches it, and turns a broken driver into a failure of the run.
package driverproc
