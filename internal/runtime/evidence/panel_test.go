package evidence

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// words are what each publisher last said.
type words map[*Publisher]Answer

func (w words) Judge(p *Publisher) Verdict { return Verdict{Answer: w[p], Doubt: Invalid} }

// A topic is a roster with a clock, and a panel whose messages count for a second.
type topic struct {
	Roster
	Panel
	Clock
	said words
}

func newTopic(policy Policy) *topic {
	return &topic{Panel: Panel{Rules: Rules{Policy: policy, MaxAge: time.Second}}, said: words{}}
}

// add lists a publisher in a process of its own.
func (t *topic) add(node string, says Answer) *Publisher {
	p := t.Add(ros.GUID{byte(len(t.said)), byte(len(t.said) >> 8)})
	p.Node = node
	t.say(p, says)
	t.MatchRestarts()
	return p
}

func (t *topic) say(p *Publisher, says Answer) {
	t.said[p] = says
	t.Heard(p, t.Now)
}

func (t *topic) weigh() Finding { return t.Weigh(&t.Roster, t.Clock, t.said) }

// Losing a publisher may take an answer away, but never turns one into the other, or makes one of unknown.
func TestLosingAPublisherGivesNoNewAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		topic := newTopic(Policy(random.IntN(int(Newest))))
		var publishers []*Publisher
		for i := range 1 + random.IntN(4) {
			p := topic.add(string(rune('a'+i)), Answer(random.IntN(3)))
			p.Latched = random.IntN(3) == 0
			publishers = append(publishers, p)
		}
		before := topic.weigh().Answer
		topic.Now, topic.Stopped = topic.Now.Add(time.Duration(random.IntN(2))*2*time.Second), random.IntN(4) == 0
		for _, p := range publishers {
			if p.Presence = Presence(random.IntN(3)); p.Presence == Present && random.IntN(2) == 0 {
				topic.say(p, topic.said[p])
			}
		}
		if after := topic.weigh().Answer; after != before && after != Unknown {
			t.Fatalf("%s became %s: %+v", before, after, topic)
		}
	}
}

func TestATwinIsNoRestart(t *testing.T) {
	topic := newTopic(All)
	pressed, twin := topic.add("/button", False), topic.add("/button", True)
	topic.say(pressed, False)
	topic.Now = topic.Now.Add(2 * time.Second)
	topic.say(twin, True)
	pressed.Presence = Died
	topic.MatchRestarts()
	if found := topic.weigh(); found.Doubt != PublisherLost || found.Publisher != pressed {
		t.Fatalf("with a twin: %+v", found)
	}
	topic.add("/button", True)
	if found := topic.weigh(); found.Answer != True {
		t.Fatalf("after a restart: %+v", found)
	}
}

func TestAnOlderPublisherThatSpeaksLateIsNoRestart(t *testing.T) {
	topic := newTopic(Agree)
	pressed := topic.add("/button", False)
	pressed.FoundAt = 2
	topic.Now = topic.Now.Add(2 * time.Second)
	older := topic.add("", True)
	older.Node, older.FoundAt = "/button", 1
	topic.MatchRestarts()
	if found := topic.weigh(); found.Doubt != PublisherLost || found.Publisher != pressed {
		t.Fatalf("%+v", found)
	}
}

func TestAFullRosterIsUnknownUntilItIsForgotten(t *testing.T) {
	topic := newTopic(All)
	topic.add("", False).Presence = Left
	for range MaxPublishers {
		topic.add("", True)
	}
	if found := topic.weigh(); found.Doubt != TooManyPublishers {
		t.Fatalf("%+v", found)
	}
	if topic.ForgetDeparted(); topic.weigh().Answer != True {
		t.Fatalf("%+v", topic.weigh())
	}
}

func TestAMessageThatAStallKeepsAliveIsProvisional(t *testing.T) {
	topic := newTopic(Agree)
	topic.add("/button", True)
	topic.Stalled(topic.Now)
	topic.Now = topic.Now.Add(2 * time.Second)
	if found := topic.weigh(); found.Answer != True || !found.Provisional {
		t.Fatalf("while catching up: %+v", found)
	}
	if topic.CaughtUp(); topic.weigh().Doubt != Stale {
		t.Fatalf("afterwards: %+v", topic.weigh())
	}
}
