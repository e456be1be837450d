package redis

import (
	"context"
	"errors"
	"testing"

	"nod/internal/testkit/testredis"
)

func TestALifeWhoseCheckWasCutShortIsCheckedAgain(t *testing.T) {
	s, err := Open(t.Context(), Options{URL: testredis.StartReal(t, "appendonly no").URL()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	s.mustBeDurable.Store(true)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if s.checkLife(gone, "second") == nil {
		t.Error("a check that was cut short passed")
	}
	if err := s.checkLife(t.Context(), "second"); !errors.Is(err, errVolatile) {
		t.Errorf("the next check gave %v", err)
	}
}
