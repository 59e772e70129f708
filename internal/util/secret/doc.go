// Package secret keeps passwords out of all that Ordeal writes.
//
// A secret is the value of a name such as DB_PASSWORD or --token, or the password of a URL. It can
// reach an output in two ways, and each is closed where it begins:
//
//   - From a scenario. Hide replaces it with a variable as the file is loaded, so plans, copies and
//     prompts never hold it. Set.Program fills it in as a program starts.
//   - From a program that prints it. Set.Mask takes it out of the text before Ordeal stores or quotes that.
//
// Histories, results and pages are never filtered as a whole. A password such as "1" or "kafka" would
// damage them, and could change a verdict.
package secret
