package cli

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cmd/tidemark/internal/alert"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/load"
)

// alerts tells a webhook how runs went. It does nothing until open finds a URL.
type alerts struct {
	*app
	url, statePath string
	notifier       *alert.Notifier
	// restored is set once the notifier knows of the problems before this process.
	restored bool
}

func (a *alerts) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&a.url, "alert-url", "", "post JSON to this `URL` on a failure, a held file, an overdue source and recovery (default $"+envAlertURL+")")
	command.Flags().StringVar(&a.statePath, "alert-state", "", "remember the alerts sent in this `FILE`, so that separate runs do not repeat them")
}

func (a *alerts) open() error {
	url := cmp.Or(a.url, os.Getenv(envAlertURL))
	if url == "" {
		if a.statePath != "" {
			return refusal.Errorf("--alert-state goes with --alert-url")
		}
		return nil
	}
	webhook, err := alert.NewWebhook(url)
	if err != nil {
		return refusal.Errorf("%v", err)
	}
	a.secrets.LearnWebhook(url)
	a.notifier = alert.NewNotifier(func(ctx context.Context, message alert.Alert) error {
		message.Text = a.secrets.Hide(message.Text)
		return webhook.Send(ctx, message)
	})
	if a.restored = a.statePath != ""; a.restored {
		if err := a.notifier.Restore(a.statePath); err != nil {
			return refusal.Errorf("--alert-state: %v", err)
		}
	}
	return nil
}

// beforeRun asks the database what was wrong, so that even a single run announces a recovery.
func (a *alerts) beforeRun(ctx context.Context, loader *load.Loader) {
	if a.notifier == nil || a.restored {
		return
	}
	a.restored = true
	statuses, _ := loader.Status(ctx) // the run meets the same error, and reports it
	for _, status := range statuses {
		if status.Failed() || status.Overdue || len(status.Held) > 0 {
			a.notifier.MarkUnhealthy(status.Source)
		}
	}
}

func (a *alerts) afterRun(ctx context.Context, loader *load.Loader, results []load.Result, failure error) {
	if a.notifier == nil || ctx.Err() != nil {
		return
	}
	var whole alert.Health
	if failure != nil && len(results) == 0 {
		whole.Failure = failure.Error()
	}
	healths := []alert.Health{whole}
	for _, result := range results {
		healths = append(healths, health(ctx, loader, result))
	}
	for _, h := range healths {
		if err := a.notifier.Observe(ctx, h); err != nil {
			a.log.Warn("an alert was not delivered: "+err.Error(), "source", h.Source, "run_id", h.RunID)
			break
		}
	}
	if a.statePath != "" {
		if err := a.notifier.Save(a.statePath); err != nil {
			a.log.Warn("alerts may repeat, since --alert-state was not saved: " + err.Error())
		}
	}
}

func health(ctx context.Context, loader *load.Loader, result load.Result) alert.Health {
	h := alert.Health{Source: result.Source, RunID: result.RunID, Failure: result.Error, Held: map[string]string{}}
	for _, held := range result.Held {
		h.Held[held.File] = held.Reason
	}
	one := *loader
	one.Sources = slices.DeleteFunc(slices.Clone(loader.Sources), func(source load.Source) bool {
		return source.Schema.Name != result.Source || source.Schema.ExpectEvery == 0
	})
	if h.Failure != "" || len(one.Sources) == 0 {
		return h
	}
	if statuses, err := one.Status(ctx); err != nil {
		h.Failure = err.Error()
	} else {
		h.Overdue = statuses[0].Overdue
	}
	return h
}
