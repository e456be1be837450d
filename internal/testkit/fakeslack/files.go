package fakeslack

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// Attach uploads a file with the message.
func Attach(name, mimeType string, content []byte) Option {
	return func(c *Chat, m object) {
		s := c.server
		s.files = append(s.files, content)
		files, _ := m["files"].([]object)
		m["subtype"] = "file_share"
		m["files"] = append(files, object{
			"name": name, "mimetype": mimeType, "size": len(content), "mode": "hosted",
			"url_private": fmt.Sprint(strings.TrimSuffix(s.URL, "/api"), "/files-pri/", len(s.files)),
		})
	}
}

// Voice makes the message a voice clip.
func Voice() Option {
	return func(c *Chat, m object) {
		Attach("audio_message.m4a", "audio/mp4", []byte{0})(c, m)
		m["text"] = ""
		delete(m, "blocks")
	}
}

// serveFile sends whoever may not read files to a page for signing in, as Slack does.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, _ := strconv.Atoi(r.PathValue("id")) // What is no number names no file.
	switch {
	case id < 1 || id > len(s.files):
		_, _ = fmt.Fprint(w, "<html>Sign in to Slack</html>") // The bot may have hung up.
	case r.Header.Get("Authorization") != "Bearer "+s.BotToken || s.needScope("files:read") != nil:
		http.Redirect(w, r, "/files-pri/signin", http.StatusFound)
	default:
		_, _ = w.Write(s.files[id-1]) // The bot may have hung up.
	}
}
