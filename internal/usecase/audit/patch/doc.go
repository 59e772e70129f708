// Package patch changes properties in a user's configuration files, and writes that as a patch for `git apply`.
//
// A file keeps its syntax, encoding, line ends and comments: only the bytes of the changed values differ. The edited
// file is read back, and an edit that did not have its effect is an error.
//
// Any line of such a file may hold a secret, and a patch ends up in reviews and CI artifacts. So a patch shows a line
// only if each of its words is known to be public. If a line that must change has any other word, as in a YAML flow
// mapping or a comment, the file's patch is a Git binary delta, which copies the unchanged bytes by their offsets.
// Diff libraries always print the neighbouring lines, which is why none is used.
package patch
