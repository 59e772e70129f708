// Package topiccheck judges a topic that Ordeal did not write, by the ids and sequence numbers in its own records.
//
// There are no sends and no acknowledgements, only a log, and mostly a window of one. So a finding is one of three
// things. It is proven if nothing legal explains it. It is suggested if something legal might, and the log cannot say;
// that never makes a violation, and never leaves a pass. It is excused if the explanation is in sight, as when the
// missing number's place is held by a record that cannot be read; the result counts those.
//
// Offsets order the records of one partition. Nothing orders those of two: timestamps only suggest.
//
// A Log keeps no payload. Its rows are sorted by partition and offset, so the result does not depend on the order in
// which records were read, or on the tool that read them.
package topiccheck
