package alert

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachProblemIsToldOnce(t *testing.T) {
	one, two := map[string]string{"a": "bad"}, map[string]string{"a": "bad", "b": "bad"}
	state := filepath.Join(t.TempDir(), "sent.json")
	for i, step := range []struct {
		health Health
		down   bool
		want   string
	}{
		{},
		{health: Health{Held: one}, down: true},
		{health: Health{Held: one}, want: "held a"},
		{health: Health{Held: one}},
		{health: Health{Failure: "no database"}, want: "failed"},
		{health: Health{Failure: "still none"}},
		{health: Health{Held: two, Overdue: true}, want: "held b overdue"},
		{health: Health{Held: one, Overdue: true}},
		{health: Health{Held: two}, want: "held b"},
		{down: true},
		{want: "recovered"},
		{},
		{health: Health{Notices: []Notice{{Key: "k", File: "a"}}, RowsRead: 100, RowsRejected: 6}, down: true},
		{health: Health{Notices: []Notice{{Key: "k", File: "a"}}}, want: "drift a rejects"},
		{health: Health{RowsRead: 100, RowsRejected: 5}},
		{health: Health{Notices: []Notice{{Key: "k", File: "b"}, {Key: "l", File: "c"}}}, want: "drift c"},
		{health: Health{Notices: []Notice{}, Overdue: true}, want: "overdue"},
		{health: Health{MaybeOverdue: true}},
		{health: Health{MaybeOverdue: true, Held: one}, want: "held a"},
		{health: Health{Overdue: true}},
		{health: Health{Notices: []Notice{{Key: "k", File: "d"}}}, want: "recovered drift d"},
	} {
		var sent []string
		// Each step is a process of its own.
		n := NewNotifier(func(_ context.Context, a Alert) error {
			if step.down {
				return errors.New("down")
			}
			sent = append(append(sent, a.Event), a.Files...)
			return nil
		})
		n.MostRejects = 5
		err := errors.Join(n.Restore(state), n.Observe(t.Context(), step.health), n.Save(state))
		if got := strings.Join(sent, " "); got != step.want || (err != nil) != step.down {
			t.Fatalf("step %d: sent %q, want %q; error %v", i, got, step.want, err)
		}
	}
}

func TestForeignStateIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sent.json")
	for content, want := range map[string]string{`{"version":2}`: "newer", "id,name": "not a file of sent alerts"} {
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := NewNotifier(nil).Restore(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestTextCannotPageAChannel(t *testing.T) {
	if text := newAlert(Health{}, Held, "holds <!channel>.csv").Text; strings.Contains(text, "<") {
		t.Errorf("got %q", text)
	}
}

func TestWebhookRetriesOnlyWhatMayPass(t *testing.T) {
	for _, c := range []struct {
		answers []int
		ok      bool
	}{{[]int{503, 429, 204}, true}, {[]int{500, 500, 500}, false}, {[]int{404}, false}, {[]int{302}, false}} {
		posts := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/login")
			w.WriteHeader(c.answers[min(posts, len(c.answers)-1)])
			posts++
		}))
		webhook, err := NewWebhook(server.URL + "/T0P")
		if err != nil {
			t.Fatal(err)
		}
		webhook.pause = 0
		err = webhook.Send(t.Context(), Alert{})
		server.Close()
		if (err == nil) != c.ok || posts != len(c.answers) {
			t.Errorf("%v: %d posts, error %v", c.answers, posts, err)
		}
	}
}

func TestWebhookErrorLacksTheURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	webhook, err := NewWebhook(server.URL + "/T0P")
	if err != nil {
		t.Fatal(err)
	}
	webhook.pause = 0
	if err := webhook.Send(t.Context(), Alert{}); err == nil || strings.Contains(err.Error(), "T0P") {
		t.Errorf("got %v", err)
	}
}
