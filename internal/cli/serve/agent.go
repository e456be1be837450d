package serve

import (
	"nod/internal/agent/model"
	"nod/internal/agent/seal"
	"nod/internal/config"
	"nod/internal/datadir"
	"nod/internal/secrets"
)

// AgentModel returns the chat agent's model.
func AgentModel(cfg config.Config) *model.OpenAI {
	a := cfg.Agent
	return model.NewOpenAI(model.Options{
		URL: a.URL, Model: a.Model, APIKey: a.APIKey, Timeout: a.Timeout, Secrets: cfg.Secrets,
	})
}

// Sealer returns what seals the chat agent's conversations. Its key comes from a bot token, which
// every replica has and no store or backup does, or else from a file in the data folder.
func Sealer(cfg config.Config, scanner *secrets.Scanner) (*seal.Sealer, error) {
	var keys []string
	for _, platform := range cfg.Platforms() {
		keys = append(keys, platform.Token)
	}
	local, err := datadir.Dir(cfg.DataDir).Token(datadir.AgentKey)
	if err != nil {
		return nil, err
	}
	return seal.New(scanner, append(keys, local)...)
}
