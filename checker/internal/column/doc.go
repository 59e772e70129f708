// Package column stores tens of millions of numbers in little memory, and grows without copying.
//
// Rows are numbered from 0, and there are fewer than 2^31. Nothing here may be written while it
// is read; any number of readers may work at once.
package column
