//go:build unix

package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAShellReadsTheCommandAsItWasMeant(t *testing.T) {
	const odd = "a'; $(echo no) `echo no` \"*\\"
	here, there := filepath.Join(t.TempDir(), odd), filepath.Join(t.TempDir(), odd)
	for _, dir := range []string{here, there} {
		if err := os.Mkdir(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string][]string{
		Ordeal("", "run", odd, "--image", odd): {here, "run", odd, "--image", odd},
		Ordeal("", "shrink", "-x"):             {here, "shrink", "./-x"},
		Ordeal(there, "replay", "."):           {there, "replay", here},
		Ordeal(there, "run", odd, ""):          {there, "run", here + "/" + odd, ""},
		Ordeal(there, "run", "/abs"):           {there, "run", "/abs"},
	} {
		sh := exec.Command("sh", "-c", `ordeal() { printf '%s\n' "$PWD" "$@"; }; `+line)
		sh.Dir = here
		if got, err := sh.CombinedOutput(); err != nil || string(got) != strings.Join(want, "\n")+"\n" {
			t.Errorf("%s: %v\n%s", line, err, got)
		}
	}
}

func TestAShellFillsInAProgramsVariables(t *testing.T) {
	line := In(t.TempDir(), []string{"printf", "%s|", "a ${secret:PW}${PW}", "", "$${PW}"})
	printed, err := exec.Command("sh", "-c", line).CombinedOutput()
	if err == nil || !strings.Contains(string(printed), "PW") {
		t.Errorf("%s ran without its variable: %s", line, printed)
	}
	t.Setenv("PW", "$(x) *")
	if printed, _ := exec.Command("sh", "-c", line).CombinedOutput(); string(printed) != "a $(x) *$(x) *||${PW}|" {
		t.Errorf("%s printed %s", line, printed)
	}
}

func TestAShellFillsInADefault(t *testing.T) {
	t.Setenv("SET", "a  b")
	const odd = "it's \"$(x)\" `y` \\ *"
	argv := []string{"printf", "%s|", "${SET:-x}", "${GONE:-" + odd + "}", "${GONE-${SET}}", "${GONE:-}"}
	line := In(t.TempDir(), argv)
	if printed, _ := exec.Command("sh", "-c", line).CombinedOutput(); string(printed) != "a  b|"+odd+"|a  b||" {
		t.Errorf("%s printed %s", line, printed)
	}
}
