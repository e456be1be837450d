package e2e

import (
	"net/http"
	"strings"
	"testing"

	"nod/internal/testkit/fakemodel"
)

// doctorsModel turns the chat agent on, with a model that does what nod doctor asks of it.
func (w *world) doctorsModel(p fakemodel.Provider) *fakemodel.Server {
	model := fakemodel.New(w.t)
	model.Play(p)
	model.Then(using("compact_conversation", nil), fakemodel.Step{Text: "OK"})
	w.env["NOD_AGENT_URL"], w.env["NOD_AGENT_MODEL"] = model.URL, "m"
	return model
}

func TestDoctorTriesTheModels(t *testing.T) {
	w := prepare(t)
	model := w.doctorsModel(fakemodel.Gemini)
	w.doctorFinds(0, "ok +agent +m made a call and took its result")
	equal(t, "the last message", model.Requests()[1].Last().Role, "tool")

	model.Then(using("compact_conversation", nil), fakemodel.Step{Status: http.StatusBadRequest, Body: `{"error":{"message":"No results, please"}}`})
	w.doctorFinds(1, "FAIL +agent .*result failed.*No results, please")

	w.doctorsModel(fakemodel.Ollama)
	w.judge.Context(4096)
	w.doctorFinds(1, "FAIL +judge .*OLLAMA_CONTEXT_LENGTH", "note +agent .*OLLAMA_CONTEXT_LENGTH")
}

func TestAVerdictOnPartOfTheEvidenceGivesACardThatSaysWhatToSet(t *testing.T) {
	w := prepare(t)
	w.judge.Context(512)
	w.serve()
	w.open("s", "Delete a.txt").deleteFile("a.txt").runsOnceAllowed("OLLAMA_CONTEXT_LENGTH")
}

func TestAgentWorksWithEachProviderAndStoresNoSecret(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]fakemodel.Provider{"gemini": fakemodel.Gemini, "gpt-6-sol": fakemodel.OpenAI} {
		t.Run(name, func(t *testing.T) {
			a := prepareAgent(t, "telegram", embedded)
			a.model.Play(p)
			a.env["NOD_AGENT_MODEL"] = name
			a.begin()
			a.has("notes.txt")
			a.requests("Remember "+githubToken, listing)
			a.finishes("notes.txt")
			a.stop()
			equal(t, "a secret in the store", strings.Contains(opsRead(t, a.data+"/nod.db"), githubToken), false)

			a.begin()
			a.requests("Delete notes.txt", deleting("notes.txt"))
			a.finishes()
			contains(t, a.told(), githubToken)
		})
	}
}
