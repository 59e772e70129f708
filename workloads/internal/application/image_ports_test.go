package application

import (
	"slices"
	"testing"
)

const socketTables = `  sl  local_address rem_address   st tx_queue rx_queue
   0: 0100007F:1538 00000000:0000 0A 00000000:00000000
   1: 00000000:0050 00000000:0000 0A 00000000:00000000
   2: 3500007F:0035 00000000:0000 0A 00000000:00000000
   3: 0100007F:9C40 0100007F:1538 01 00000000:00000000
   0: 00000000000000000000000000000000:0050 00000000000000000000000000000000:0000 0A 00000000:00000000
   1: 0000000000000000FFFF00000100007F:1F90 00000000000000000000000000000000:0000 0A 00000000:00000000
   2: 00000000000000000000000001000000:0277 00000000000000000000000000000000:0000 0A 00000000:00000000
`

func TestThePortsThatGoIntoAnImage(t *testing.T) {
	if got := listeningPorts(socketTables); !slices.Equal(got, []int{80, 5432, 8080}) {
		t.Error(got)
	}
	settings := []string{"DB=postgres://me@localhost:5432/db", "127.0.0.1:9,127.0.0.1:99999", "db:1", "notlocalhost:2"}
	if got := namedPorts(settings); !slices.Equal(got, []int{9, 5432}) {
		t.Error(got)
	}
}

func FuzzPortsIn(f *testing.F) {
	f.Add(socketTables + "localhost:65536")
	f.Fuzz(func(t *testing.T, text string) {
		for _, port := range append(listeningPorts(text), namedPorts([]string{text})...) {
			if port < 1 || port > 65535 {
				t.Error(port)
			}
		}
	})
}
