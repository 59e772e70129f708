package usertext

import "testing"

func TestDecode(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"empty", "", ""},
		{"one byte", "a", "a"},
		{"line endings", "a\r\nb\rc\n\x1a", "a\nb\nc\n"},
		{"UTF-8 with a mark", "\ufeffé", "é"},
		{"UTF-8 with two marks", "\ufeff\ufeffé", "é"},
		{"UTF-16LE", "\xff\xfe\xe9\x00\r\x00\n\x00", "é\n"},
		{"UTF-16BE", "\xfe\xff\x00\xe9", "é"},
		{"UTF-16 cut short", "\xff\xfea\x00b", "a\ufffd"},
		{"UTF-16 with no mark", "a\x00", "a\x00"},
		{"ISO 8859-1", "# caf\xe9\na=1", "# caf\ufffd\na=1"},
		{"ISO 8859-1 after a UTF-8 mark", "\ufeff# caf\xe9\na=1", "# caf\ufffd\na=1"},
	} {
		if got := Decode([]byte(c.file)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
