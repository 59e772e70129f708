// Package leftovers ties what a run leaves outside its folder to the process that made it, so that a
// later run can remove what a dead one left, and nothing else.
package leftovers
