// Package alert posts to a webhook when a source gets a problem, and again
// when it has none left. It also posts news that has no end: drift and rejects.
package alert

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const formatVersion = 1

// mostFiles is how many files an alert lists.
const mostFiles = 100

// The events.
const (
	Failed    = "failed"
	Held      = "held"
	Overdue   = "overdue"
	Recovered = "recovered"
	Drift     = "drift"
	Rejects   = "rejects"
)

// Alert is the body of a post.
type Alert struct {
	Version int    `json:"version"`
	Event   string `json:"event"`
	// Source is empty if the run failed before it came to any source.
	Source string    `json:"source"`
	RunID  string    `json:"run_id,omitempty"`
	Time   time.Time `json:"time"`
	// Text is the field that chat services show.
	Text string `json:"text"`
	// Files are the newly held files, or those with new drift.
	Files []string `json:"files,omitempty"`
	// RowsRead and RowsRejected are the run's counts, in an alert about rejects.
	RowsRead     int64 `json:"rows_read,omitempty"`
	RowsRejected int64 `json:"rows_rejected,omitempty"`
}

// Health is what one run found out about one source.
type Health struct {
	Source, RunID string
	// Failure is empty if the run succeeded.
	Failure string
	// Held maps each held file to the reason.
	Held    map[string]string
	Overdue bool
	// MaybeOverdue is set if the source can be overdue, and the database did not say.
	MaybeOverdue bool
	// Notices are those of all files that count. Nil means that the database did not say.
	Notices                []Notice
	RowsRead, RowsRejected int64
}

// Healthy reports whether nobody needs to act.
func (h Health) Healthy() bool { return h.Failure == "" && len(h.Held) == 0 && !h.Overdue }

// reported is the problems of a source that have already been sent to the webhook.
type reported struct {
	Failed  bool     `json:"failed,omitempty"`
	Held    []string `json:"held,omitempty"`
	Overdue bool     `json:"overdue,omitempty"`
}

// Notifier turns the health of sources into alerts, each problem once.
type Notifier struct {
	// MostRejects is the percentage of a run's rows that may be rejected without an alert.
	MostRejects float64

	send    func(context.Context, Alert) error
	sources map[string]*reported
	// notices holds the keys of each source's notices that are no news.
	notices map[string][]string
	// unsent holds each source's latest alert about rejects, until it is delivered.
	unsent map[string]Alert
}

// NewNotifier returns a notifier that has sent nothing yet.
func NewNotifier(send func(context.Context, Alert) error) *Notifier {
	return &Notifier{send: send, sources: map[string]*reported{}, notices: map[string][]string{}, unsent: map[string]Alert{}}
}

// MarkUnhealthy notes a problem from before this process started, so that its end is announced.
func (n *Notifier) MarkUnhealthy(source string) {
	if n.sources[source] == nil {
		n.sources[source] = &reported{}
	}
}

// Observe sends an alert for each change since the last one. An alert that cannot be sent
// is tried again at the next call.
func (n *Notifier) Observe(ctx context.Context, h Health) error {
	n.noteRejects(h)
	if err := n.problems(ctx, h); err != nil {
		return err
	}
	if err := n.drift(ctx, h); err != nil {
		return err
	}
	return n.sendRejects(ctx, h.Source)
}

func (n *Notifier) problems(ctx context.Context, h Health) error {
	if h.Healthy() && h.MaybeOverdue {
		return nil
	}
	if h.Healthy() {
		return n.recover(ctx, h)
	}
	n.MarkUnhealthy(h.Source)
	known := n.sources[h.Source]
	if h.Failure != "" {
		// A failed run says nothing reliable about files and freshness.
		return n.once(ctx, &known.Failed, h, Failed, "failed: "+h.Failure)
	}
	known.Failed = false
	if err := n.held(ctx, known, h); err != nil || h.MaybeOverdue {
		return err
	}
	if !h.Overdue {
		known.Overdue = false
		return nil
	}
	return n.once(ctx, &known.Overdue, h, Overdue, "is overdue: no new content within expect_every")
}

func (n *Notifier) recover(ctx context.Context, h Health) error {
	if n.sources[h.Source] == nil {
		return nil
	}
	err := n.send(ctx, newAlert(h, Recovered, "has recovered"))
	if err == nil {
		delete(n.sources, h.Source)
	}
	return err
}

func (n *Notifier) once(ctx context.Context, sent *bool, h Health, event, text string) error {
	if *sent {
		return nil
	}
	err := n.send(ctx, newAlert(h, event, text))
	*sent = err == nil
	return err
}

func (n *Notifier) held(ctx context.Context, known *reported, h Health) error {
	all := slices.Sorted(maps.Keys(h.Held))
	news := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		_, found := slices.BinarySearch(known.Held, file)
		return found
	})
	if len(news) > 0 {
		text := fmt.Sprintf("holds %s: %s", news[0], h.Held[news[0]])
		if len(news) > 1 {
			text += fmt.Sprintf(" (and %d more)", len(news)-1)
		}
		alert := newAlert(h, Held, text)
		alert.Files = news[:min(len(news), mostFiles)]
		if err := n.send(ctx, alert); err != nil {
			return err
		}
	}
	known.Held = all
	return nil
}

// chatMarkup escapes file names and cells, so that a chat service does not read them as
// <!channel> or as links.
var chatMarkup = strings.NewReplacer("<", "‹", ">", "›")

func newAlert(h Health, event, text string) Alert {
	subject := "the load"
	if h.Source != "" {
		subject = h.Source
	}
	return Alert{
		Version: formatVersion, Event: event, Source: h.Source, RunID: h.RunID,
		Time: time.Now().UTC().Truncate(time.Second),
		Text: chatMarkup.Replace("Tidemark: " + subject + " " + text),
	}
}
