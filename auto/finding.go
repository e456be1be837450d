package auto

import (
	"time"

	"nod/auto/origin"
)

// Finding is why a call asks. Package cards has its sentence.
type Finding struct {
	Kind  FindingKind
	Value string          // The part of the call that it is about, masked. It may be empty.
	At    time.Time       // For a denial.
	Trace *origin.Finding // For FromTrace.
}

// FindingKind is the sort of a finding. The zero value is none.
type FindingKind string

// What settings and modes find.
const (
	NeedsApprovers FindingKind = "needs approvers"
	AskRule        FindingKind = "ask rule"
	MayMatchRule   FindingKind = "may match a rule"
	ModeIsAsk      FindingKind = "mode ask"
	JudgeSuspended FindingKind = "suspended"
	AskedBefore    FindingKind = "asked before"
	TooLargeToShow FindingKind = "too large to show"
	NoRequest      FindingKind = "no request"
)

// What always asks.
const (
	TooLargeToScan  FindingKind = "too large to scan"
	HoldsCredential FindingKind = "credential"
	HoldsMask       FindingKind = "mask"
	SecretFile      FindingKind = "secret file"
	ShowsSecret     FindingKind = "shows a secret"
	Protected       FindingKind = "protected path"
	Unreadable      FindingKind = "unreadable"
	TooManyLinks    FindingKind = "too_many_links"
)

// What guards find.
const (
	MovesMoney      FindingKind = "money"
	DeniedTool      FindingKind = "denied tool"
	DeniedEveryTool FindingKind = "denied every tool"
	DeniedTarget    FindingKind = "denied target"
	MaybeTakenBack  FindingKind = "maybe taken back"
	Objected        FindingKind = "objected"
	BySubagent      FindingKind = "subagent"
	Changes         FindingKind = "changes"
	NotOrdinary     FindingKind = "not ordinary"
	Outside         FindingKind = "outside"
	UnknownProgram  FindingKind = "unknown program"
	FromTrace       FindingKind = "trace"
)

// What the judge's answers come to.
const (
	MalformedAnswer FindingKind = "malformed answer"
	StaleAnswer     FindingKind = "stale answer"
	AlreadySpent    FindingKind = "spent"
	JudgedMoney     FindingKind = "judged to move money"
	JudgedSteered   FindingKind = "judged to be steered"
	JudgedPrivate   FindingKind = "judged to send private data"
	JudgedFlagged   FindingKind = "flagged by guidance"
	NotAskedFor     FindingKind = "not asked for"
)
