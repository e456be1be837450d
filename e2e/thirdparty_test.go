package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"nod/internal/testkit/testchat"
)

// The package takes port 0 for its default, so its handler is served from here.
const serveBotAPI = `
const { TelegramServer } = require("telegram-test-api/lib/telegramServer");
const server = new TelegramServer().webServer.listen(0, "127.0.0.1", () => {
  console.log("listening on http://127.0.0.1:" + server.address().port);
});`

// storedMessage is a bot's message as telegram-test-api keeps it.
type storedMessage struct {
	MessageID int
	Message   struct {
		Text   string
		Markup struct {
			Rows [][]struct {
				Text string
				Data string `json:"callback_data"`
			} `json:"inline_keyboard"`
		} `json:"reply_markup"`
	}
}

func TestThirdPartyBotAPI(t *testing.T) {
	dir := os.Getenv("NOD_TEST_TELEGRAM_API")
	if dir == "" {
		t.Skip("NOD_TEST_TELEGRAM_API does not name a folder with telegram-test-api: use make test-telegram-api")
	}
	node, err := exec.LookPath("node")
	must(t, err)
	w := prepare(t)
	server := command(t, dir, map[string]string{"HOME": w.home}, node, "-e", serveBotAPI).start()
	url, token := server.finds(`listening on (\S+)\n`), w.env["TELEGRAM_BOT_TOKEN"]
	w.env["NOD_TELEGRAM_API_URL"] = url
	w.serve()

	phone := func(path string, body object, into any) {
		t.Helper()
		r, err := send("", http.MethodPost, url+path, body)
		must(t, err)
		w.decode(r, into)
	}
	var card storedMessage
	readCard := func() bool {
		var history struct{ Result []json.RawMessage }
		phone("/getUpdatesHistory", object{"token": token}, &history)
		if card = (storedMessage{}); len(history.Result) > 0 {
			must(t, json.Unmarshal(history.Result[0], &card))
		}
		return card.MessageID != 0
	}

	c := w.open("tidy", "Tidy up").deleteFile("report.txt").waits()
	eventually(t, "a card", readCard)
	contains(t, card.Message.Text, "files.delete_file", "path: report.txt")
	equal(t, "it has buttons", len(card.Message.Markup.Rows) > 0, true)
	button := card.Message.Markup.Rows[0][0]
	equal(t, "the first button", button.Text, "Allow once")
	c.waits()

	id, now := testchat.TelegramID(owner), time.Now().Unix()
	phone("/sendCallback", object{
		"botToken": token, "date": now, "data": button.Data, "from": object{"id": id, "is_bot": false},
		"message": object{"message_id": card.MessageID, "date": now, "chat": object{"id": id, "type": "private"}},
	}, new(object))
	c.runs("owner")
	eventually(t, "the buttons to go", func() bool { return readCard() && len(card.Message.Markup.Rows) == 0 })
	contains(t, card.Message.Text, "path: report.txt", "Allowed once by telegram:"+strconv.FormatInt(id, 10))
}
