package connection

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

func from(t *testing.T, text string) Flags {
	path := filepath.Join(t.TempDir(), "client.properties")
	text = "bootstrap.servers=SSL://127.0.0.1:1, 127.0.0.1:2\n" + text
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Flags{File: path}
}

func TestStoresAsJavaMakesThem(t *testing.T) {
	_, err := exec.LookPath("keytool")
	testenv.Require(t, "keytool", err)
	for _, kind := range []string{"JKS", "PKCS12"} {
		store := filepath.Join(t.TempDir(), "store")
		keytool := exec.Command("keytool", "-genkeypair", "-keyalg", "EC", "-dname", "CN=a",
			"-keystore", store, "-storetype", kind, "-storepass", "hunter2", "-keypass", "hunter2")
		if out, err := keytool.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		text := "Security.Protocol = ssl\nssl.keystore.type=" + kind + "\nssl.keystore.location=" + store +
			"\nssl.truststore.location=" + store + "\nssl.truststore.password=hunter2" +
			"\nssl.keystore.password=hunter"
		r, err := from(t, text+"2").Remote()
		if err != nil || len(r.Bootstrap) != 2 || len(r.TLS.Certificates) != 1 ||
			r.TLS.RootCAs == nil || r.TLS.InsecureSkipVerify {
			t.Errorf("%s: %v", kind, err)
		}
		_, err = from(t, text+"3").Remote()
		if err == nil || !strings.Contains(err.Error(), "with its password") ||
			strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: %v", kind, err)
		}
	}
}

func TestMistakesAreNamedAndSecretsAreNot(t *testing.T) {
	t.Setenv(child.PasswordVariable, "")
	const saslPlain = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n"
	for text, want := range map[string]string{
		"sasl.pasword=hunter2":                                        `did you mean "sasl.password"`,
		"sasl.password=${SECRET:hunter2}":                             "${SECRET}",
		"security.protocol=hunter2":                                   "must be PLAINTEXT",
		"bootstrap.servers=alice:hunter2@host:90":                     "is not HOST:PORT",
		saslPlain + "sasl.jaas.config=x required password='hunter2';": "needs a user",
	} {
		_, err := from(t, text).Remote()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", text, err)
		}
	}
	if got := jaasOption(`Login required username="password=a" password = "b \" c;";`, "password"); got != `b " c;` {
		t.Error(got)
	}
}
