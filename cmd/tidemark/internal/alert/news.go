package alert

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/internal/words"
)

// Notice is a file's drift, or a doubt about it.
type Notice struct {
	// Key is the same for notices that need be told only once.
	Key        string
	File, Text string
}

// KnowsNotices reports whether the notifier can tell a source's new notices from its old ones.
func (n *Notifier) KnowsNotices(source string) bool {
	_, known := n.notices[source]
	return known
}

// SetNotices takes these notices of a source, and no others, as no news.
func (n *Notifier) SetNotices(source string, notices []Notice) {
	keys := make([]string, len(notices))
	for i, notice := range notices {
		keys[i] = notice.Key
	}
	slices.Sort(keys)
	n.notices[source] = slices.Compact(keys)
}

func (n *Notifier) drift(ctx context.Context, h Health) error {
	if h.Notices == nil {
		return nil
	}
	var first string
	var files []string
	news := map[string]bool{}
	for _, notice := range h.Notices {
		if _, old := slices.BinarySearch(n.notices[h.Source], notice.Key); old {
			continue
		}
		if len(news) == 0 {
			first = notice.Text
		}
		news[notice.Key], files = true, append(files, notice.File)
	}
	if len(news) > 0 {
		if len(news) > 1 {
			first += fmt.Sprintf(" (and %d more)", len(news)-1)
		}
		slices.Sort(files)
		files = slices.Compact(files)
		alert := newAlert(h, Drift, "has drift in "+first)
		alert.Files = files[:min(len(files), mostFiles)]
		if err := n.send(ctx, alert); err != nil {
			return err
		}
	}
	n.SetNotices(h.Source, h.Notices)
	return nil
}

func (n *Notifier) noteRejects(h Health) {
	if 100*float64(h.RowsRejected) <= n.MostRejects*float64(h.RowsRead) {
		return
	}
	alert := newAlert(h, Rejects, fmt.Sprintf(`rejected %s of %s (%.3g%%); "tidemark rejects" lists them`,
		words.Count(h.RowsRejected), words.Plural(h.RowsRead, "row"), 100*float64(h.RowsRejected)/float64(h.RowsRead)))
	alert.RowsRead, alert.RowsRejected = h.RowsRead, h.RowsRejected
	n.unsent[h.Source] = alert
}

func (n *Notifier) sendRejects(ctx context.Context, source string) error {
	alert, due := n.unsent[source]
	if !due {
		return nil
	}
	err := n.send(ctx, alert)
	if err == nil {
		delete(n.unsent, source)
	}
	return err
}
