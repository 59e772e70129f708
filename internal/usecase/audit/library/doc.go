// Package library works out what a client library makes of a service's properties: the settings with which its client
// runs, the names that it ignores, or its refusal to start.
//
// There are two ways to the same [Outcome]. Both start from a question, which holds no secret, address or class of the
// user's (question.go):
//
//   - The library's inspector starts a real client, and [Library.Read] reads its answer.
//   - [Library.Predict] needs no build tools. It takes each property's type, range and default from tables that the
//     inspectors have written (tables/), and has the rules between properties in Go (java.go, librdkafka.go).
//
// A differential test holds the second to the first. Libraries that read no properties, such as sarama, have only the
// second: their files are parsed in a dialect, and their defaults and rules come from their manifests.
//
// Security settings are never checked, since a client could only fail on them by logging in.
package library
