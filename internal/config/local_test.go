package config

import "testing"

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
