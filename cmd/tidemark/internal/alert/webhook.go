package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/urlcheck"
)

const attempts = 3

// Webhook is a URL that takes alerts. Its errors never hold the URL.
type Webhook struct {
	address string
	client  *http.Client
	pause   time.Duration
}

// NewWebhook checks the URL, and sends nothing.
func NewWebhook(address string) (*Webhook, error) {
	if urlcheck.Ambiguous(address, urlcheck.Web) {
		return nil, errors.New("the alert URL can be read in two ways: " + urlcheck.Cure)
	}
	if u, err := url.Parse(address); err != nil || u.Hostname() == "" || strings.HasSuffix(u.Host, ":") || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the alert URL must start with https:// or http:// and name a host, with a port after any colon")
	}
	return &Webhook{address: address, pause: 500 * time.Millisecond, client: &http.Client{
		Timeout: 10 * time.Second,
		// A redirect would turn the POST into a GET that succeeds and tells nobody.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Send posts an alert, and tries again after an error that may pass.
func (w *Webhook) Send(ctx context.Context, alert Alert) error {
	body, err := json.Marshal(alert)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		retry, err := w.post(ctx, body)
		if !retry || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Duration(attempt) * w.pause):
		}
	}
}

func (w *Webhook) post(ctx context.Context, body []byte) (retry bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address, bytes.NewReader(body))
	if err != nil {
		return false, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := w.client.Do(request)
	if err != nil {
		return true, withoutURL(err)
	}
	defer response.Body.Close()
	code := response.StatusCode
	if code/100 == 2 {
		return false, nil
	}
	return code/100 == 5 || code == http.StatusTooManyRequests, fmt.Errorf("the webhook answered %d %s", code, http.StatusText(code))
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
