package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
)

// leaf is a string, a number or a truth value somewhere in a struct.
type leaf struct {
	path string
	set  func(on bool)
}

// leaves gives each list, map and pointer below v one element, and returns the exported leaves. One that is on holds
// the mark of its path if it is a string.
func leaves(t *testing.T, path string, v reflect.Value) (all []leaf) {
	text := func(on bool) string { return map[bool]string{true: mark(path), false: "other"}[on] }
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("json") != "-" {
				all = append(all, leaves(t, path+"."+field.Name, v.Field(i))...)
			}
		}
		return all
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return leaves(t, path, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return leaves(t, path, v.Index(0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		return []leaf{{path, func(on bool) {
			v.SetMapIndex(reflect.ValueOf(producer), reflect.ValueOf(text(on)).Convert(v.Type().Elem()))
		}}}
	case reflect.String:
		return []leaf{{path, func(on bool) { v.SetString(text(on)) }}}
	case reflect.Bool:
		return []leaf{{path, v.SetBool}}
	case reflect.Int:
		return []leaf{{path, func(on bool) { v.SetInt(map[bool]int64{true: 1, false: 2}[on]) }}}
	case reflect.Float64:
		return []leaf{{path, func(on bool) { v.SetFloat(map[bool]float64{true: 1, false: 2}[on]) }}}
	default:
		t.Fatalf("%s is a %s, which this test cannot fill", path, v.Kind())
		return nil
	}
}

// mark is not markup, and must not become any.
func mark(path string) string { return fmt.Sprintf("<%s>\u202e", path) }

func TestThePageShowsEveryField(t *testing.T) {
	var r Report
	dir := t.TempDir()
	page := func() string {
		if err := r.save(dir); err != nil {
			t.Fatal(err)
		}
		if err := writePages(dir, &checker.Result{Verdict: checker.Violation}, nil); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(filepath.Join(dir, "index.html"))
		return string(text)
	}
	fields := leaves(t, "Report", reflect.ValueOf(&r).Elem())
	for _, f := range fields {
		f.set(true)
	}
	whole := page()
	record, _ := os.ReadFile(filepath.Join(dir, reportFile))
	if strings.Contains(whole, "<Report") || strings.Contains(whole, "\u202e") {
		t.Error("a field is not escaped")
	}
	for _, f := range fields {
		shown := strings.Contains(whole, "&lt;"+f.path+`&gt;\u202e`)
		if isText := strings.Contains(string(record), f.path+`\u003e`); !isText {
			f.set(false)
			shown = page() != whole
			f.set(true)
		}
		if !shown {
			t.Errorf("the page does not show %s; add it to auditRecord and audit.html in package reports", f.path)
		}
	}
}

func TestTheCommandHasEveryFlag(t *testing.T) {
	var r Request
	host := clusters.Host{Kind: "docker", Kafka: "4.0.1"}
	fields := leaves(t, "Request", reflect.ValueOf(&r).Elem())
	for _, f := range fields {
		f.set(true)
	}
	whole := r.command(host, 7)
	mustShow(t, whole, " && ordeal audit --producer '<Request.Producer>", "--cluster docker --kafka 4.0.1 --seed 7")
	for _, f := range fields {
		f.set(false)
		part, ofClaim := strings.CutPrefix(f.path, "Request.Claim.")
		hasFlag := !ofClaim || part == "Delivery" || part == "Order"
		if hasFlag && r.command(host, 7) == whole {
			t.Errorf("the command leaves out %s", f.path)
		}
		f.set(true)
	}
}
