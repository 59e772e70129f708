// Command bench measures `ordeal check` on a Jepsen history and on native ones.
package main
