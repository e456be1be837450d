package inbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nod/surfaces"
)

// downloadTimeout is for all the files of a message, whose words wait meanwhile.
const downloadTimeout = 5 * time.Second

// Why a file has no text. None holds its address, which may hold a token.
var (
	errNotText  = errors.New("it is not text")
	errEmpty    = errors.New("it is empty")
	errTooLarge = fmt.Errorf("it is larger than %d kB", surfaces.MaxFileBytes/1000)
	errTooMany  = fmt.Errorf("only %d files of a message are read", surfaces.MaxFilesRead)
	errDownload = errors.New("it could not be downloaded")
)

// Upload is a file as its platform describes it.
type Upload struct {
	Name, MIME string
	Size       int
	Source     string // Its address, or whatever else a Download needs.
}

// Download fetches an upload from its Source.
type Download func(ctx context.Context, source string) ([]byte, error)

// Unread lists uploads that are not downloaded.
func Unread(uploads []Upload) (files []surfaces.File) {
	for _, u := range uploads {
		files = append(files, surfaces.File{Name: u.Name, Unread: "it was not downloaded"})
	}
	return files
}

// WithFiles returns an offer that first reads the uploads, once, and puts them before the
// message's other files.
func WithFiles(uploads []Upload, download Download, offer Offer) Offer {
	var files []surfaces.File
	return func(ctx context.Context, m surfaces.Message) error {
		if files == nil && !m.Edited {
			files = read(ctx, uploads, download)
		}
		m.Files = slices.Concat(files, m.Files)
		return offer(ctx, m)
	}
}

func read(ctx context.Context, uploads []Upload, download Download) (files []surfaces.File) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	for i, u := range uploads {
		file, err := surfaces.File{Name: u.Name}, errTooMany
		if i < surfaces.MaxFilesRead {
			file.Text, err = u.text(ctx, download)
		}
		if err != nil {
			file.Unread = err.Error()
		}
		files = append(files, file)
	}
	return files
}

func (u Upload) text(ctx context.Context, download Download) (string, error) {
	// A ".ts" file is often said to be video, so only its bytes can tell.
	kind, _, _ := strings.Cut(u.MIME, "/")
	switch {
	case kind == "image" || kind == "audio":
		return "", errNotText
	case u.Size > surfaces.MaxFileBytes:
		return "", errTooLarge
	}
	content, err := download(ctx, u.Source)
	switch {
	case err != nil:
		return "", errDownload
	case len(content) > surfaces.MaxFileBytes:
		return "", errTooLarge
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), content)
	switch {
	case err != nil || bytes.IndexByte(text, 0) >= 0:
		return "", errNotText
	case len(text) == 0:
		return "", errEmpty
	}
	return string(text), nil
}

// NoRedirect is the CheckRedirect of every client: a redirect could hand a token to another host.
func NoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// FileHosts are the only places that a platform's files are fetched from.
type FileHosts struct {
	API    *url.URL // The platform's API, or what stands in for it.
	Others []string // Over HTTPS.
	Bearer string   // The token that they ask for, if any.
}

// Download returns at most one byte more than surfaces.MaxFileBytes.
func (h FileHosts) Download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !h.has(request.URL) {
		return nil, errDownload
	}
	if h.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+h.Bearer)
	}
	response, err := (&http.Client{CheckRedirect: NoRedirect}).Do(request)
	if err != nil {
		return nil, errDownload
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, errDownload
	}
	return io.ReadAll(io.LimitReader(response.Body, surfaces.MaxFileBytes+1))
}

func (h FileHosts) has(u *url.URL) bool {
	isAPI := u.Scheme == h.API.Scheme && u.Host == h.API.Host
	return isAPI || (u.Scheme == "https" && slices.Contains(h.Others, u.Host))
}

// ParseBase reads the address of an API, to which paths are added.
func ParseBase(base string) (*url.URL, bool) {
	u, err := url.Parse(strings.TrimRight(base, "/"))
	if err != nil || u.Host == "" || strings.ContainsAny(base, "?#") {
		return nil, false
	}
	return u, u.Scheme == "http" || u.Scheme == "https"
}
