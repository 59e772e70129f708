// Package usertext decodes users' text as they saved it, and keeps it from acting on a terminal or a page.
package usertext
