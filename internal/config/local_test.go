package config

import (
	"strings"
	"testing"
	"time"
)

func TestALocalModelIsToldByItsURL(t *testing.T) {
	for address, want := range map[string]bool{
		"http://127.0.0.1:11434/v1": true, "http://gpu.example.com/v1": true, "https://gpu.example.com:11434/v1": true,
		"https://[::1]/v1": true, "https://10.1.2.3/v1": true, "https://ollama/v1": true, "https://Box.LAN/v1": true,
		"": false, "https://api.openai.com/v1": false, "https://203.0.113.9/v1": false,
	} {
		if isLocal(address) != want {
			t.Errorf("%q: want %v", address, want)
		}
	}
}

func TestALocalJudgeGetsTimeToLoadItsModel(t *testing.T) {
	for environ, want := range map[string]time.Duration{
		"NOD_AGENT_URL=http://127.0.0.1:11434/v1 NOD_AGENT_MODEL=m":                                             2 * time.Minute,
		"NOD_JUDGE_URL=http://127.0.0.1:11434/v1 NOD_JUDGE_MODEL=m NOD_JUDGE_TIMEOUT=3s":                        3 * time.Second,
		"NOD_JUDGE_URL=https://models.example.com/v1 NOD_JUDGE_MODEL=m NOD_AGENT_URL=http://127.0.0.1:11434/v1": 10 * time.Second,
	} {
		equal(t, newScene(t).load(strings.Fields(environ)...).Judge.Timeout, want)
	}
}
