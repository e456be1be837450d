package faketelegram

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

// Attach sends a document, with the text as its caption.
func Attach(name, mimeType string, content []byte) Option {
	return func(c *Chat, m object) {
		s := c.server
		s.files = append(s.files, content)
		m["document"] = object{
			"file_id": strconv.Itoa(len(s.files)), "file_name": name, "mime_type": mimeType, "file_size": len(content),
		}
		if m["text"] != "" {
			m["caption"], m["caption_entities"] = m["text"], m["entities"]
		}
		delete(m, "text")
		delete(m, "entities")
	}
}

// Voice makes the message a voice note.
func Voice() Option {
	return func(_ *Chat, m object) {
		m["voice"] = object{"file_id": "voice", "duration": 2, "mime_type": "audio/ogg"}
		delete(m, "text")
		delete(m, "entities")
	}
}

func (s *Server) getFile(params url.Values) (any, *Failure) {
	id := number(params, "file_id")
	if id < 1 || id > len(s.files) {
		return nil, badRequest("invalid file_id")
	}
	return object{"file_id": strconv.Itoa(id), "file_path": fmt.Sprint("documents/", id)}, nil
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, _ := strconv.Atoi(r.PathValue("id")) // What is no number names no file.
	if r.PathValue("token") != "bot"+s.Token || id < 1 || id > len(s.files) {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(s.files[id-1]) // The bot may have hung up.
}
