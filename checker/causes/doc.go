// Package causes finds out why the user's service broke a guarantee, from what the proxy saw of its requests.
//
// A rule names a cause only if the history shows its mechanism at the example's own records: the commit that passed
// over a lost record, the Produce request that carried a copy, the crash between an effect and its commit. A fault
// that was merely active then is no evidence. Where no rule fits there is no cause, since a wrong one sends its
// reader to the wrong code.
//
// The wire shows offsets and times, and not which input an output was made from. That comes from the effects: one
// that is in a topic lies at an offset which the answer to one Produce request gave out.
package causes
