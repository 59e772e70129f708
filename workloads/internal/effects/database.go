package effects

import (
	"cmp"
	"database/sql"
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"
)

const (
	databaseExamples = "such as postgres://USER:PASSWORD@HOST/NAME, mysql://USER:PASSWORD@HOST/NAME, sqlite:FILE " +
		"or $DATABASE_URL"
	connectTimeout = 10 * time.Second
)

var bareVariable = regexp.MustCompile(`^\$([A-Z_][A-Z0-9_]*)$`)

// withBraces turns $NAME into ${NAME}, which is how a scenario names a variable everywhere else.
func withBraces(address string) string { return bareVariable.ReplaceAllString(address, "$${$1}") }

// database is the value of `database`.
type database struct {
	// open does not connect yet.
	open     func() (*sql.DB, error)
	password string
	// notCreatedYet says whether an error is that of a table which does not exist.
	notCreatedYet func(error) bool
}

// parseDatabase never repeats the address in its error, since that may hold a password.
func parseDatabase(address string) (database, error) {
	address = strings.TrimPrefix(strings.TrimSpace(address), "jdbc:")
	scheme, rest, _ := strings.Cut(address, ":")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // SQLAlchemy names its driver there
	if path := strings.TrimPrefix(rest, "//"); path != "" && (scheme == "sqlite" || scheme == "sqlite3") {
		return sqliteDatabase(path), nil
	}
	u, err := url.Parse("db:" + rest)
	if err == nil && u.Opaque == "" && rest != "" {
		switch scheme {
		case "postgres", "postgresql":
			return postgresDatabase(u), nil
		case "mysql", "mariadb":
			return mysqlDatabase(u), nil
		}
	}
	return database{}, errors.New("it is not the URL of a database: write one " + databaseExamples +
		", and percent-encode the signs in a password")
}

func passwordOf(u *url.URL) string {
	password, _ := u.User.Password()
	return cmp.Or(password, u.Query().Get("password"))
}

func postgresDatabase(u *url.URL) database {
	const undefinedTable = "42P01"
	u.Scheme = "postgres"
	u.Path = cmp.Or(u.Path, "/") // so that a URL which leaves all to PGHOST and the like is still written as one
	return database{
		password: passwordOf(u),
		open: func() (*sql.DB, error) {
			config, err := pgx.ParseConfig(u.String())
			if err != nil {
				return nil, errors.New("database: PostgreSQL's driver refuses the URL's port or parameters")
			}
			config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
			// A prepared statement would not survive a migration, nor a pooler.
			config.DefaultQueryExecMode = pgx.QueryExecModeExec
			return stdlib.OpenDB(*config), nil
		},
		notCreatedYet: func(err error) bool {
			e, is := errors.AsType[*pgconn.PgError](err)
			return is && e.Code == undefinedTable
		},
	}
}

func mysqlDatabase(u *url.URL) database {
	const noSuchTable = 1146
	config := mysql.NewConfig()
	config.User = cmp.Or(u.User.Username(), u.Query().Get("user"))
	config.Passwd = passwordOf(u)
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), "3306"))
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.TLSConfig = cmp.Or(u.Query().Get("tls"), "preferred")
	config.Timeout = connectTimeout
	config.Logger = &mysql.NopLogger{}
	return database{
		password: config.Passwd,
		open: func() (*sql.DB, error) {
			connector, err := mysql.NewConnector(config)
			if err != nil {
				return nil, err
			}
			return sql.OpenDB(connector), nil
		},
		notCreatedYet: func(err error) bool {
			e, is := errors.AsType[*mysql.MySQLError](err)
			return is && e.Number == noSuchTable
		},
	}
}

func sqliteDatabase(path string) database {
	return database{
		open: func() (*sql.DB, error) {
			absolute, err := filepath.Abs(path)
			if err != nil {
				return nil, err
			}
			// It never creates the file. A read-only connection could not roll back what a crash has left.
			const options = "mode=rw&_pragma=busy_timeout(2000)&_pragma=query_only(1)"
			file := url.URL{Scheme: "file", Path: filepath.ToSlash(absolute), RawQuery: options}
			db, err := sql.Open("sqlite", file.String())
			if err == nil {
				db.SetMaxIdleConns(0) // the service may replace the file
			}
			return db, err
		},
		notCreatedYet: func(err error) bool {
			e, is := errors.AsType[*sqlite.Error](err)
			return is && (e.Code() == sqlitecodes.SQLITE_CANTOPEN || strings.Contains(e.Error(), "no such table"))
		},
	}
}
