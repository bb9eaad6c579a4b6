package gz

import (
	"crypto/rand"
	"math"
	"testing"
	"time"
)

func open(t *testing.T, partition string, subscriptions ...Subscription) *Node {
	t.Helper()
	n, err := Open(partition, subscriptions...)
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
			if stranger.Publish("/cmd", Twist{Linear: Vector{Y: 1}}) != nil || publisher.Publish("/cmd", want) != nil {
				t.Fatal("cannot publish")
			}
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
