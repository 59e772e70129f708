// Package historytest makes histories for benchmarks that compare Ordeal with an earlier release.
package historytest
