// Package connection turns flags and a client.properties into the way to reach the user's own
// cluster. None of its errors quotes a secret.
package connection
