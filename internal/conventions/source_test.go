package conventions

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/ordeal-harness/ordeal"
)

// filesWithSuffix returns the content of each such file in the repository, by its path.
func filesWithSuffix(t *testing.T, suffix string) map[string]string {
	t.Helper()
	repository := os.DirFS(root)
	files := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == ".git" || name == "bin" || name == "ordeal-runs"):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(name, suffix):
			content, err := fs.ReadFile(repository, name)
			files[name] = string(content)
			return err
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found no %s file: %v", suffix, err)
	}
	return files
}

// product returns the Go files that go into Ordeal: no test, fixture, benchmark or driver.
func product(t *testing.T) map[string]*ast.File {
	t.Helper()
	files := map[string]*ast.File{}
	for name, text := range filesWithSuffix(t, ".go") {
		if strings.HasSuffix(name, "_test.go") || slices.ContainsFunc(strings.Split(name, "/"), isBesideTheProduct) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = file
	}
	return files
}

func isBesideTheProduct(folder string) bool {
	return folder == "testdata" || folder == "bench" || folder == "examples" || strings.HasPrefix(folder, "_")
}

// layers lists the folders from the top down. A package may import its own layer and those below.
var layers = [][]string{
	{"cmd", "ordealtest", "internal/conventions"},
	{"."},
	{"internal/usecase"},
	{"scenarios", "reports"},
	{"nemesis", "workloads", "checker"},
	{"clusters", "history", "drivers"},
	{"internal/util"},
}

// layerOf returns -1 for a folder that is in no layer.
func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(tops []string) bool {
		return slices.ContainsFunc(tops, func(top string) bool { return strings.HasPrefix(dir+"/", top+"/") })
	})
}

func TestImportsPointDown(t *testing.T) {
	for name, file := range product(t) {
		own := layerOf(path.Dir(name))
		if own < 0 {
			t.Errorf("%s is in no layer; docs/architecture.md says where it belongs", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if dir, ours := strings.CutPrefix(imported, module); ours && layerOf(path.Clean("./"+dir)) < own {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	}
}

func TestImportingAPackageStartsNothing(t *testing.T) {
	for name, file := range product(t) {
		for _, declaration := range file.Decls {
			if f, isFunc := declaration.(*ast.FuncDecl); isFunc && f.Recv == nil && f.Name.Name == "init" {
				t.Errorf("%s has an init function", name)
			}
		}
	}
}

func TestOnlyTheBackEndsKnowWhichOneItIs(t *testing.T) {
	isBackEnd := func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.BasicLit:
			return slices.Contains([]string{`"docker"`, `"embedded"`, `"external"`, `"kubernetes"`}, e.Value)
		case *ast.SelectorExpr:
			pkg, isName := e.X.(*ast.Ident)
			return isName && pkg.Name == "clusters" && isBackEndConstant(e.Sel)
		case *ast.Ident:
			return isBackEndConstant(e)
		}
		return false
	}
	for name, file := range product(t) {
		if name == "history/version1.go" { // a header of that version has only the name
			continue
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if slices.ContainsFunc(comparedIn(node), isBackEnd) {
				t.Errorf("%s asks for a back end by its name; ask for a capability", name)
			}
			return true
		})
	}
}

func isBackEndConstant(name *ast.Ident) bool {
	return slices.Contains([]string{"Docker", "Embedded", "External", "Kubernetes"}, name.Name)
}

// comparedIn returns what a node compares: the sides of == or !=, a case's values, or the arguments of EqualFold.
func comparedIn(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if node.Op == token.EQL || node.Op == token.NEQ {
			return []ast.Expr{node.X, node.Y}
		}
	case *ast.CaseClause:
		return node.List
	case *ast.CallExpr:
		if called, isSelector := node.Fun.(*ast.SelectorExpr); isSelector && called.Sel.Name == "EqualFold" {
			return node.Args
		}
	}
	return nil
}
