// Package readers tells a fault which connections through the wire proxies are fetching records.
// Nothing else shows which instance of the user's application is at work.
package readers
