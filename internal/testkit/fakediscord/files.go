package fakediscord

import (
	"fmt"
	"net/http"
	"strconv"
)

// Attach uploads a file with the message.
func Attach(name, mimeType string, content []byte) Option {
	return func(c *Chat, m object) {
		s := c.server
		s.files = append(s.files, content)
		m["attachments"] = append(m["attachments"].([]object), object{
			"id": strconv.Itoa(len(s.files)), "filename": name, "content_type": mimeType, "size": len(content),
			"url": fmt.Sprint(s.URL, "/attachments/", len(s.files)),
		})
	}
}

// Voice makes the message a voice note.
func Voice() Option {
	return func(c *Chat, m object) {
		Attach("voice-message.ogg", "audio/ogg", []byte{0})(c, m)
		m["content"] = ""
	}
}

// serveFile plays another host than the API's, which must never see the token.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent with a download")
	}
	id, _ := strconv.Atoi(r.PathValue("id")) // What is no number names no file.
	if id < 1 || id > len(s.files) {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(s.files[id-1]) // The bot may have hung up.
}
