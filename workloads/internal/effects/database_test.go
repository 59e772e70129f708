package effects

import (
	"net"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// closedPort returns a port of this machine at which nothing listens.
func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func TestADatabaseIsSoughtWhereItsURLSays(t *testing.T) {
	port := closedPort(t)
	t.Setenv("PGHOST", "127.0.0.1")
	t.Setenv("PGPORT", port)
	for _, address := range []string{
		"postgres://",
		"postgres://?user=app&password=hunter2",
		"postgres://app:hunter2@127.0.0.1:PORT/billing",
		"jdbc:postgresql://127.0.0.1:PORT/billing?user=app&password=hunter2",
		"postgresql+psycopg://app:hunter2@127.0.0.1:PORT/billing",
		"mysql://app:hunter2@127.0.0.1:PORT/billing",
		"jdbc:mariadb://127.0.0.1:PORT/billing?user=app&password=hunter2",
	} {
		d, err := parseDatabase(strings.Replace(address, "PORT", port, 1))
		if err != nil {
			t.Fatal(address, err)
		}
		db, err := d.open()
		if err != nil {
			t.Fatal(address, err)
		}
		run := Run{Env: &environment.Environment{}}
		_, err = (&sqlTable{run: run, database: d, db: db, query: "select 1"}).Read(t.Context())
		db.Close()
		if err == nil || !strings.Contains(err.Error(), ":"+port) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}

func FuzzDatabase(f *testing.F) {
	f.Add("postgres://app:", "@db:5432/billing")
	f.Add("oracle://app:", "@db")
	f.Add("mysql://app:%", "@db:port")
	f.Fuzz(func(t *testing.T, before, after string) {
		const password = "hunter2"
		if _, err := parseDatabase(before + password + after); err != nil && strings.Contains(err.Error(), password) {
			t.Error(err)
		}
	})
}
