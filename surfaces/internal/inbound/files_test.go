package inbound

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"nod/surfaces"
)

func TestATokenGoesToNoOtherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("asked another host") }))
	defer other.Close()
	own := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer own.Close()
	api, _ := ParseBase(own.URL)
	hosts := FileHosts{API: api, Others: []string{other.Listener.Addr().String()}, Bearer: "token"}
	for _, address := range []string{other.URL, own.URL, "http://" + api.Host + "@" + hosts.Others[0], ""} {
		if _, err := hosts.Download(t.Context(), address); err == nil {
			t.Errorf("downloaded %q", address)
		}
	}
}

func TestFilesAreReadOnceAndWithinLimitsWhateverThePlatformSays(t *testing.T) {
	downloads := 0
	download := func(context.Context, string) ([]byte, error) {
		downloads++
		return slices.Repeat([]byte("x"), surfaces.MaxFileBytes+1), nil
	}
	var got []surfaces.File
	offer := WithFiles(make([]Upload, surfaces.MaxFilesRead+1), download, func(_ context.Context, m surfaces.Message) error {
		got = m.Files
		return nil
	})
	for range 2 {
		if err := offer(t.Context(), surfaces.Message{}); err != nil {
			t.Fatal(err)
		}
	}
	if downloads != surfaces.MaxFilesRead || got[0].Unread != errTooLarge.Error() || got[downloads].Unread != errTooMany.Error() {
		t.Errorf("%d downloads gave %+v", downloads, got)
	}
}
