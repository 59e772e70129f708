// Package application runs the user's own program between two topics, and breaks it.
//
// Nothing is known of the program but what it writes. Each committed record of its output is the
// effect of the input whose id it carries, and is recorded as that input's processing.
package application
