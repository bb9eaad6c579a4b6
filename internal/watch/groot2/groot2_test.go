package groot2

import (
	"bytes"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/btexec/btexec/internal/testkit/journaltest"
)

// The expected bytes in this file are what BehaviorTree.CPP 4.10.0 answers for this tree.
const mission = `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
<Script code="x := 3; d := 1.5; s := 'hi'"/>
<ReactiveSequence><SubTree ID="Check" v="{x}" floor="2"/><Busy name="work"/></ReactiveSequence>
</Sequence></BehaviorTree><BehaviorTree ID="Check"><Pass/></BehaviorTree></root>`

// serve returns a server on a free pair of ports, and its mirror of a tree that has not been ticked.
func serve(t *testing.T) (*Server, *journaltest.Rig) {
	rig, mirror := journaltest.New(t, mission, 1), new(Mirror)
	mirror.Apply(rig.Key())
	for range 100 {
		if s, err := Listen("127.0.0.1", 61000+rand.IntN(4000), mirror); err == nil {
			t.Cleanup(s.Close)
			return s, rig
		}
	}
	t.Fatal("no pair of ports is free")
	return nil, nil
}

// connect returns a function that makes a request, checks the reply's header, and returns the rest.
func connect(t *testing.T, s *Server) func(kind byte, body ...string) [][]byte {
	socket := zmq4.NewReq(t.Context())
	t.Cleanup(func() { _ = socket.Close() })
	if err := socket.Dial("tcp://" + s.Addr().String()); err != nil {
		t.Fatal(err)
	}
	return func(kind byte, body ...string) [][]byte {
		t.Helper()
		request := [][]byte{{2, kind, 0, 0x33, 0x22, 0x11}}
		for _, frame := range body {
			request = append(request, []byte(frame))
		}
		if err := socket.Send(zmq4.NewMsgFrom(request...)); err != nil {
			t.Fatal(err)
		}
		reply, err := socket.Recv()
		if err != nil {
			t.Fatal(err)
		}
		if header := reply.Frames[0]; string(header) == "error" {
			return reply.Frames
		} else if len(header) != 22 || !bytes.HasPrefix(header, request[0]) {
			t.Fatalf("the reply's header is %x", header)
		}
		return reply.Frames[1:]
	}
}

func TestStatusAndBlackboards(t *testing.T) {
	s, rig := serve(t)
	ask := connect(t, s)
	expect := func(want string, kind byte, body ...string) {
		t.Helper()
		if got := ask(kind, body...); len(got) != 1 || hex.EncodeToString(got[0]) != want {
			t.Errorf("%c %v:\ngot  %x\nwant [%s]", kind, body, got, want)
		}
	}
	const root = "83a164ca3fc00000a173a26869a17803"
	expect("010000020000030000040000060000050000", 'S')
	expect("81a44d61696ec0", 'B', "Main")
	s.mirror.Apply(rig.Tick())
	expect("01000102000203000104000c06000105000c", 'S')
	expect("81a44d61696e"+root, 'B', "Main")
	expect("83a8436865636b3a3a3481a5666c6f6f7202a44d61696e"+root+"a4524f4f54"+root, 'B', "Main;Check::4")
	expect("c0", 'B', "Nope")
	s.mirror.Apply(rig.Halt())
	expect("01000b02000c03000b04000c06000b05000c", 'S')
	expect("5b5d", 'D')
}

func TestTree(t *testing.T) {
	s, _ := serve(t)
	decoder := xml.NewDecoder(bytes.NewReader(connect(t, s)('T')[0]))
	var got strings.Builder
	for token, err := decoder.Token(); !errors.Is(err, io.EOF); token, err = decoder.Token() {
		if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			var attrs []string
			for _, a := range token.Attr {
				attrs = append(attrs, " "+a.Name.Local+"="+a.Value)
			}
			slices.Sort(attrs)
			got.WriteString("(" + token.Name.Local + strings.Join(attrs, ""))
		case xml.EndElement:
			got.WriteString(")")
		}
	}
	want := "(root BTCPP_format=4(BehaviorTree ID=Main _fullpath=(Sequence _uid=1 name=Sequence" +
		"(Script _uid=2 code=x := 3; d := 1.5; s := 'hi' name=Script)(ReactiveSequence _uid=3 name=ReactiveSequence" +
		"(SubTree ID=Check _fullpath=Check::4 _uid=4 floor=2 v={x})(Busy _uid=6 name=work))))" +
		"(BehaviorTree ID=Check _fullpath=Check::4(Pass _uid=5 name=Pass))(TreeNodesModel("
	if !strings.HasPrefix(got.String(), want) || !strings.Contains(got.String(), "(Action ID=Busy)") {
		t.Errorf("got  %s\nwant %s...", &got, want)
	}
}

func TestOverridesAndBadRequestsAreRefused(t *testing.T) {
	s, _ := serve(t)
	ask := connect(t, s)
	hook := `{"enabled":true,"uid":6,"mode":1,"once":false,"desired_status":"SUCCESS","position":0}`
	for want, reply := range map[string][][]byte{
		"read-only": ask('I', hook), "no breakpoints": ask('U', hook), "not recognized": ask('Z'), "2 parts": ask('B'),
		"wrong request header": s.mirror.Answer([][]byte{{2, 'S'}}),
		"no tree":              new(Mirror).Answer([][]byte{{2, 'S', 0, 0, 0, 0}}),
	} {
		if len(reply) != 2 || string(reply[0]) != "error" || !strings.Contains(string(reply[1]), want) {
			t.Errorf("got %q, want an error with %q", reply, want)
		}
	}
}

func TestAReloadChangesTheID(t *testing.T) {
	s, rig := serve(t)
	id := func() string { return string(s.mirror.Answer([][]byte{{2, 'S', 0, 0, 0, 0}})[0]) }
	first := id()
	s.mirror.Apply(rig.Key())
	same := id()
	s.mirror.Apply(journaltest.New(t, `<Pass/>`, 1).Key())
	if same != first || id() == first {
		t.Errorf("got %x, %x after a key frame, and %x after a reload", first, same, id())
	}
}

func greeting() []byte {
	hello := make([]byte, greetingSize)
	copy(hello, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	return hello
}

func TestBrokenClientsHarmNobody(t *testing.T) {
	s, _ := serve(t)
	dial := func(text []byte) net.Conn {
		conn, err := net.Dial("tcp", s.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		if _, err := conn.Write(text); err != nil {
			t.Fatal(err)
		}
		return conn
	}
	dial(nil) // never says anything
	for name, text := range map[string][]byte{
		"a frame of 64 TiB": append(greeting(), 6, 0, 0, 0x40, 0, 0, 0, 0, 0),
		"a cut property":    append(greeting(), "\x04\x0c\x05READY\x01a\x00\x00\xff\xff"...),
		"a browser":         []byte("GET / HTTP/1.1\r\nHost: localhost\r\nUser-Agent: a browser, by mistake\r\n\r\n"),
	} {
		conn := dial(text)
		_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(conn); os.IsTimeout(err) {
			t.Errorf("%s: the connection stays open", name)
		}
	}
	if reply := connect(t, s)('S'); len(reply[0]) != 18 {
		t.Errorf("got %x", reply)
	}
}

func FuzzClient(f *testing.F) {
	mirror := new(Mirror)
	mirror.Apply(journaltest.New(f, mission, 1).Key())
	const ready = "\x04\x19\x05READY\x0bSocket-Type\x00\x00\x00\x03REQ"
	f.Add([]byte(ready + "\x01\x00\x01\x06\x02B\x00\x00\x00\x00\x00\x04Main"))
	f.Add([]byte(ready + "\x01\x00\x00\x06\x02T\x00\x00\x00\x00"))
	f.Fuzz(func(_ *testing.T, text []byte) {
		client, server := net.Pipe()
		defer server.Close()
		go func() { _, _ = io.Copy(io.Discard, client) }()
		go func() {
			_, _ = client.Write(append(greeting(), text...))
			_ = client.Close()
		}()
		(&Server{mirror: mirror}).serve(server, zmq4.Rep) // must return
	})
}
