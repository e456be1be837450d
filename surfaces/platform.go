package surfaces

import (
	"context"
	"log/slog"
	"slices"
	"strings"
)

// Platform describes a chat platform to the settings, init, doctor and serve.
type Platform struct {
	// Name is in lower case. It starts the platform's accounts and chats, and names its settings:
	// NAME.bot_token, also known as NAME_BOT_TOKEN, and NAME.api_url.
	Name  string
	Title string // The name as people write it.

	// Account and Chat are regular expressions for the whole of what follows "NAME:".
	Account, Chat string
	// ExampleID is an account's id, and IDHint tells it from what people may take for one.
	ExampleID, IDHint string
	ChatHint          string // Examples of chats, to follow "such as".

	TokenHelp     string // Where to get the tokens.
	NeedsAppToken bool   // It also has the setting NAME.app_token, or NAME_APP_TOKEN.
	Exclusive     bool   // Only one replica at a time may receive from it.

	// PairingLink, which may be nil, returns a link that sends the code to the bot.
	PairingLink func(bot, code string) string
	// New makes no request, so the platform need not be reachable yet.
	New func(Access, *slog.Logger) (Surface, error)
	// Check asks the platform whose token this is. Its notes and its error say what to do.
	Check func(context.Context, Access) (bot string, notes []string, err error)
}

// TokenVariable is the usual name of the bot token's variable.
func (p Platform) TokenVariable() string { return strings.ToUpper(p.Name) + "_BOT_TOKEN" }

// AppTokenVariable is the usual name of the app token's variable.
func (p Platform) AppTokenVariable() string { return strings.ToUpper(p.Name) + "_APP_TOKEN" }

// Access is what the settings say of one platform.
type Access struct {
	Token    string
	AppToken string
	APIURL   string // Empty for the platform's own.
}

// Named returns the platform with this name, or one whose Name is empty.
func Named(platforms []Platform, name string) Platform {
	if i := slices.IndexFunc(platforms, func(p Platform) bool { return p.Name == name }); i >= 0 {
		return platforms[i]
	}
	return Platform{}
}

// Names lists the platforms' names.
func Names(platforms []Platform) (names []string) {
	for _, p := range platforms {
		names = append(names, p.Name)
	}
	return names
}
