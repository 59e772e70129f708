// Package auth opens connections to a broker that wants TLS or SASL. What it returns is ready for
// any request, so no other part of Ordeal, and no child process, needs the credentials.
//
// A broker with connections.max.reauth.ms closes a connection whose SASL session has expired. The clients
// under test know nothing of that session, so the connection renews it for them (KIP-368).
package auth
