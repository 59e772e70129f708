// Package auth opens connections to a broker that wants TLS or SASL. What it returns is ready for
// any request, so no other part of Ordeal, and no child process, needs the credentials.
package auth
