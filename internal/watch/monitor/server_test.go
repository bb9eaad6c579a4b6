package monitor

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
)

func listen(t testing.TB, address string, source Source) *Server {
	t.Helper()
	s, err := Listen(address, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"8080": "127.0.0.1 8080", ":8080": "127.0.0.1 8080", "0.0.0.0:80": "0.0.0.0 80", "[::1]:0": "::1 0",
		"localhost": "", "true": "", "http://localhost:80": "", ":70000": "",
	} {
		host, port, err := splitAddress(address)
		if got := strings.TrimSpace(host + " " + port); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestOnlyReadsFromThePageItselfAreAnswered(t *testing.T) {
	s := listen(t, "0", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	own := s.addr.String()
	for _, c := range []struct {
		method, host, origin string
		want                 int
	}{
		{"GET", own, "", 200},
		{"GET", own, "http://" + own, 200},
		{"GET", "localhost:9000", "", 200}, // through an SSH tunnel
		{"GET", "[::1]:9000", "", 200},
		{"GET", "rebound.example", "", 403},
		{"GET", "localhost.example", "", 403},
		{"GET", own, "http://other.example", 403},
		{"GET", own, "http://127.0.0.1:1", 403},
		{"GET", own, "null", 403},
		{"POST", own, "", 405},
	} {
		for _, path := range []string{"", "journal"} {
			request, _ := http.NewRequest(c.method, s.URL()+path, nil)
			request.Host = c.host // only the header: the request goes to s
			if c.origin != "" {
				request.Header.Set("Origin", c.origin)
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			if response.StatusCode != c.want {
				t.Errorf("/%s %+v: got %s", path, c, response.Status)
			}
		}
	}
}

func TestThePageNamesNoOtherSiteAndWritesNoMarkup(t *testing.T) {
	names, _ := fs.Glob(files, "page/*[^g]") // the icon names the SVG namespace
	for _, name := range names {
		text, _ := files.ReadFile(name)
		if found := regexp.MustCompile(`https?:|innerHTML|outerHTML|insertAdjacentHTML|eval\(`).Find(text); found != nil {
			t.Errorf("%s has %s", name, found)
		}
	}
	if len(names) < 10 {
		t.Errorf("only %v were looked at", names)
	}
}

func TestAStalledBrowserLosesFramesAndThenCatchesUp(t *testing.T) {
	rig := journaltest.New(t, `<Busy/>`, 1)
	j := journal.Start(journal.Options{History: History})
	j.Put(rig.Key())
	s := listen(t, "0", &Live{Journal: j})
	conn, err := net.Dial("tcp", s.addr.String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "GET /journal HTTP/1.0\r\nHost: localhost\r\n\r\n")

	large := &journal.Frame{Events: slices.Repeat([]journal.Event{{Text: strings.Repeat("x", 1000)}}, 100)}
	for deadline := time.Now().Add(time.Minute); j.Dropped() == 0; time.Sleep(10 * time.Millisecond) {
		if j.Put(large); time.Now().After(deadline) {
			t.Fatal("nothing was dropped")
		}
	}
	j.Put(rig.Tick())
	j.Close()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	_, after, _ := strings.Cut(string(body), `"dropped":`)
	if !strings.HasPrefix(string(body), journal.Header) || !strings.Contains(after, `"status":"RUNNING"`) {
		t.Errorf("want a count of drops and then the true state, got ...%s", body[max(len(body)-300, 0):])
	}
}
