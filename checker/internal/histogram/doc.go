// Package histogram gives quantiles of any number of values in fixed memory.
package histogram
