package api

import (
	"context"

	"nod/internal/gate"
)

func (s *Server) postNotice(ctx context.Context, r request) (any, error) {
	var n gate.Notice
	into := fields{"id": &n.ID, "text": &n.Text, "stuck": &n.Stuck, "if_away": &n.IfAway}
	if err := r.decode(into, "id", "text"); err != nil {
		return nil, err
	}
	return s.gate.Notify(ctx, r.caller, r.PathValue("id"), n)
}

func (s *Server) withdrawNotice(ctx context.Context, r request) (any, error) {
	return s.gate.WithdrawNotice(ctx, r.caller, r.PathValue("id"), r.PathValue("notice"), r.URL.Query().Get("after"))
}

func (s *Server) listReplies(ctx context.Context, r request) (any, error) {
	ctx, cancel := s.untilStopping(ctx)
	defer cancel()
	return s.gate.Replies(ctx, r.caller, r.PathValue("id"), r.URL.Query().Get("after"), r.wait)
}

func (s *Server) withdrawQuestion(ctx context.Context, r request) (any, error) {
	return s.gate.WithdrawQuestion(ctx, r.caller, r.PathValue("id"), r.PathValue("question"))
}
