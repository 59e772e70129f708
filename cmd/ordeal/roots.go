//go:build fallback_roots

package main

// Ordeal's image holds no certificate authorities, and TLS to a hosted cluster needs them.
// These apply only on a system that has none.
import _ "golang.org/x/crypto/x509roots/fallback"
