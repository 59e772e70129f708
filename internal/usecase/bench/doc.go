// Command bench compares two builds of Ordeal, as a user runs them: the time of the quick suite, or the runs that
// a hunt makes in a minute. The builds take turns, and each figure is the median of their rounds.
//
// A build that is quick because it fails, or makes fewer of the suite's runs, is an error and gets no figure.
package main
