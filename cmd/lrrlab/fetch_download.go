package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/system/weights"
)

// A server may be silent for patience, and the first retry comes after firstPause.
var (
	patience   = 20 * time.Second
	firstPause = time.Second
)

// mostTries counts the requests in a row that bring nothing new.
const mostTries = 4

type download struct {
	file       weights.File
	url, token string
	packed     bool
}

// get returns the file's contents. If it fails, it leaves what has arrived in the
// file partial, from which the next call resumes.
func (d download) get(ctx context.Context, partial string) ([]byte, error) {
	earlier, _ := os.ReadFile(partial)
	body, pauses := bytes.NewBuffer(earlier), backoff.NewExponentialBackOff()
	pauses.InitialInterval = firstPause
	furthest, tries := body.Len(), 0
	contents, err := backoff.Retry(ctx, func() (contents []byte, err error) {
		if err = d.extend(ctx, body); err == nil {
			if contents, err = d.file.Read(bytes.NewReader(body.Bytes()), d.packed); err != nil {
				body.Reset()
				if earlier == nil { // Otherwise the earlier part may be to blame.
					return nil, backoff.Permanent(err)
				}
				earlier = nil
			}
		}
		if tries++; body.Len() > furthest {
			furthest, tries = body.Len(), 0
			pauses.Reset()
		}
		if err != nil && tries == mostTries {
			err = backoff.Permanent(err)
		}
		return contents, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	if err != nil && body.Len() > 0 {
		_ = replace(partial, body.Bytes()) // The next call then starts again.
	} else {
		_ = os.Remove(partial)
	}
	return contents, err
}

// extend asks for what body lacks, and appends it.
func (d download) extend(ctx context.Context, body *bytes.Buffer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", patience)) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err != nil {
		return backoff.Permanent(err)
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-", body.Len()))
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	response, err := (&http.Client{CheckRedirect: keepTokenOnHost}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusRequestedRangeNotSatisfiable:
		return nil
	case status == http.StatusOK:
		body.Reset()
	case status != http.StatusPartialContent:
		err := fmt.Errorf("%s answers %s", request.URL.Redacted(), response.Status)
		if status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return backoff.Permanent(err)
		}
		return err
	}
	// Packing can make a file a little longer.
	for limit := 2 * d.file.Size; err == nil && int64(body.Len()) <= limit; silence.Reset(patience) {
		core.ReportProgress(ctx, "downloading "+d.file.Name, min(1, float64(body.Len())/float64(d.file.Size)))
		_, err = io.CopyN(body, response.Body, 16<<10)
	}
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(context.Cause(ctx), err)
}

// keepTokenOnHost is stricter than net/http, which passes a token on to subdomains and other ports.
func keepTokenOnHost(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	if len(earlier) >= 10 {
		return errors.New("too many redirects")
	}
	return nil
}
