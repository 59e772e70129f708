// Package service runs the user's own program as a whole: its stages, the commands before and after, and the record of
// its effects. It also decides when the program is done, so that what is still missing counts as lost.
//
// Quiet alone never decides that. The evidence is the commits of the groups that the program really uses, the effects
// of sentinel records, and effects that have overtaken a missing one. evidence.go weighs them.
package service
