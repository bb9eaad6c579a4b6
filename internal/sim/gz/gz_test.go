package gz

import (
	"crypto/rand"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

func open(t *testing.T, partition string, subscriptions ...Subscription) *Node {
	t.Helper()
	return openWith(t, map[string]string{"GZ_PARTITION": partition}, subscriptions...)
}

func settingsOf(env map[string]string) (Settings, error) {
	return SettingsFrom(func(name string) (string, bool) {
		value, ok := env[name]
		return value, ok
	})
}

func openWith(t *testing.T, env map[string]string, subscriptions ...Subscription) *Node {
	t.Helper()
	settings, err := settingsOf(env)
	if err != nil {
		t.Fatal(err)
	}
	n, err := Open(settings, subscriptions...)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestFollowsLateAndRestartedPublishersOfItsPartition(t *testing.T) {
	partition := rand.Text()
	received := make(chan Twist, 1)
	subscriber := open(t, partition, Subscribe("/cmd", func(m Twist) {
		select {
		case received <- m:
		default:
		}
	}))
	defer subscriber.Close()
	stranger := open(t, partition+"2")
	defer stranger.Close()

	for run := range 2 {
		publisher := open(t, partition)
		want := Twist{Linear: Vector{X: float64(run)}, Angular: Vector{Z: -2}}
		deadline := time.After(time.Minute)
		for got := (Twist{}); got != want; {
			stranger.Publish("/cmd", Twist{Linear: Vector{Y: 1}})
			publisher.Publish("/cmd", want)
			select {
			case got = <-received:
				if got.Linear.Y != 0 {
					t.Fatal("heard another partition")
				}
			case <-time.After(10 * time.Millisecond):
			case <-deadline:
				t.Fatalf("publisher %d was not heard", run)
			}
		}
		if err := publisher.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

// bulk is a message that fills a socket's buffers quickly.
type bulk struct{ Twist }

func (bulk) encode() writer { return make(writer, 16<<10) }

func TestFrozenSubscribersHoldUpNoOther(t *testing.T) {
	env := map[string]string{"GZ_PARTITION": rand.Text(), "GZ_DISCOVERY_MSG_PORT": "10417"}
	publisher := openWith(t, env)
	defer publisher.Close()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(publisher.address, "tcp://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	dial() // it freezes before the handshake
	frozen, err := zmq4.Open(dial(), null.Security(), zmq4.Sub, nil, false, nil)
	if err == nil {
		err = frozen.SendMsg(zmq4.NewMsg([]byte{1}))
	}
	if err != nil {
		t.Fatal(err)
	}

	var heard atomic.Int64
	healthy := openWith(t, env, Subscribe("/cmd", func(m Twist) { heard.Store(int64(m.Linear.X)) }))
	defer healthy.Close()
	deadline := time.Now().Add(time.Minute)
	for round := int64(1); round <= 3; round++ {
		for range 2 * sendQueue {
			publisher.Publish("/bulk", bulk{})
		}
		for ; heard.Load() != round; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("command %d was not heard", round)
			}
			publisher.Publish("/cmd", Twist{Linear: Vector{X: float64(round)}})
		}
	}
}

func TestSettingsFollowGazebosVariables(t *testing.T) {
	s, err := settingsOf(map[string]string{"GZ_DISCOVERY_MSG_PORT": "11000", "GZ_DISCOVERY_MULTICAST_IP": "239.255.0.8", "GZ_PARTITION": ""})
	if err != nil || s.Discovery.String() != "239.255.0.8:11000" || s.Partition != "" {
		t.Errorf("got %+v, %v", s, err)
	}
	for name, value := range map[string]string{
		"GZ_DISCOVERY_MSG_PORT": "70000", "GZ_DISCOVERY_MULTICAST_IP": "127.0.0.1",
		"GZ_TRANSPORT_IMPLEMENTATION": "zenoh", "GZ_TRANSPORT_TOPIC_STATISTICS": "1", "GZ_TRANSPORT_USERNAME": "user",
	} {
		_, err := settingsOf(map[string]string{name: value, "GZ_TRANSPORT_PASSWORD": "word"})
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s gives %v", name, value, err)
		}
	}
}

func TestConnectsOnlyToLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"tcp://127.0.0.1:4000": true, "tcp://192.0.2.1:4000": false, "tcp://localhost:4000": false,
		"ipc:///tmp/socket": false, "127.0.0.1:4000": false, "": false,
	} {
		if isLocal(address) != want {
			t.Errorf("isLocal(%q) is %v", address, !want)
		}
	}
}

func namedPose() writer {
	quarterTurn := Vector{Z: math.Sqrt2 / 2}.encode().double(5, math.Sqrt2/2)
	return writer{}.message(2, writer{}.string(2, "box").int(3, 7).message(4, Vector{X: 1, Z: 3}.encode()).message(5, quarterTurn))
}

func TestDeliversWholeMessagesOnly(t *testing.T) {
	var got []Poses
	s := Subscribe("/poses", func(m Poses) { got = append(got, m) })
	payload := namedPose()
	for size := 1; size <= len(payload); size++ {
		s.handle(payload[:size])
	}
	if len(got) != 1 || got[0]["box"].Vector != (Vector{X: 1, Z: 3}) || math.Abs(got[0]["box"].Yaw-math.Pi/2) > 1e-9 {
		t.Errorf("delivered %v", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(namedPose()))
	f.Add(announcement{kind: advertise, process: "p", topic: "@/a@/b", address: "tcp://127.0.0.1:1", typeName: "T"}.encode())
	f.Add(announcement{kind: subscribe, process: "p", topic: "@/a@/b"}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		Subscribe("", func(Poses) {}).handle(data)
		Subscribe("", func(Joints) {}).handle(data)
		Subscribe("", func(Odometry) {}).handle(data)
		if a, ok := decodeAnnouncement(data); ok && a.kind == advertise && len(data) < 1<<14 {
			if again, ok := decodeAnnouncement(a.encode()); !ok || again != a {
				t.Errorf("%+v came back as %+v", a, again)
			}
		}
	})
}
