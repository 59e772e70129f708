// Package outage finds the times during which work waited in a partition, and none of it got done.
package outage
