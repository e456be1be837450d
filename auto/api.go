// Package auto decides whether a tool call may run without asking its owner.
package auto

import (
	"encoding/json"
	"errors"
	"time"
)

// Mode says how a session's calls are decided.
type Mode string

// The modes.
const (
	ModeAuto   Mode = "auto"
	ModeAsk    Mode = "ask"
	ModeShadow Mode = "shadow"
	ModeOff    Mode = "off"
)

type Call struct {
	Tool               string
	Args               json.RawMessage
	Description        string
	ReadOnly, Subagent bool
	Cwd                string
	Links              map[string]string
}
type Secrets interface {
	Mask(text string) string
	MaskJSON(doc []byte) (masked []byte, found bool)
	Hash(text string) string
}
type Rule struct {
	Tool    string
	Command string
	Args    map[string]string
	Action  string
}
type Policy struct {
	Rules           []Rule
	Guidance        string
	AssessSubagents bool
	YesAt, NoAt     float64
	OwnPaths        []string
	OwnAddress      string
}
type Inspection struct {
	Profile Profile
	Args    json.RawMessage
}
type Profile struct {
	Hash   string `json:"hash"`
	Tool   string `json:"tool"`
	Masked bool   `json:"masked,omitempty"`
	Label  string `json:"label"`
}
type State struct {
	Mode                     Mode
	Paused, Suspended, Asked bool
	History                  *History
}
type Action int

const (
	Ask Action = iota
	Run
	Refuse
	Consult
)

type Verdict struct {
	Action    Action
	Reason    string
	Why       string
	Flagged   bool
	Offer     *Grant
	Retryable bool
}
type Grant struct {
	Covers string    `json:"covers"`
	Until  time.Time `json:"until,omitzero"`
	Retry  bool      `json:"retry,omitempty"`
}
type Denial struct {
	Of string    `json:"of"`
	At time.Time `json:"at"`
}
type Event struct {
	Type, ID, Text, Tool, Args string
	Clipped                    bool
}
type History struct{}

var errUnbuilt = errors.New("not built")

func (Rule) Validate() error                                          { return errUnbuilt }
func Canonical([]byte) ([]byte, error)                                { return nil, errUnbuilt }
func Fingerprint(Call, string, Secrets) (string, error)               { return "", errUnbuilt }
func (Policy) Denies(Call, string) bool                               { return true }
func (Policy) Inspect(Call, string, Secrets) (*Inspection, error)     { return nil, errUnbuilt }
func (Profile) TakesBack(Profile) bool                                { return true }
func (*Inspection) Route(State, time.Time) Verdict                    { return Verdict{} }
func (*Inspection) Request(*History) Request                          { return Request{} }
func (*Inspection) Decide(State, Request, Answers, time.Time) Verdict { return Verdict{} }
func (Request) Check(Answers) error                                   { return ErrMalformed }
func Probe() Request                                                  { return Request{} }
func (*History) Add(Event)                                            {}
func (*History) Withdraw(string) bool                                 { return false }
func (*History) Approve(Profile, string, time.Time)                   {}
func (*History) Deny(Profile, string, time.Time)                      {}
func (*History) Grant(Grant, time.Time)                               {}
func (*History) GrantRetry(Profile, time.Time)                        {}
func (*History) Spend(Profile, Verdict)                               {}
func (*History) Revoke()                                              {}
func (*History) Grants(time.Time) []Grant                             { return nil }
func (*History) Denials() []Denial                                    { return nil }
func (*History) LatestRequest() string                                { return "" }
