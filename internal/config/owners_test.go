package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMiswrittenAccountIsNamedWithItsCause(t *testing.T) {
	for account, cause := range map[string]string{
		"1001": "put its platform before", "U0123": "put its platform before", "slack:u0123": "in capitals",
		"Telegram: 1001": "no space after its colon", "telegram:@me": "numeric id",
	} {
		s := newScene(t)
		s.write("nod.yaml", "owners:\n  - "+account+"\n")
		if _, err := s.try(""); !strings.Contains(fmt.Sprint(err), "line 2") || !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%s: %v", account, err)
		}
	}
}
