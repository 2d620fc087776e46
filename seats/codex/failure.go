package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

var signInCure = i18n.Errorf("Run `codex login` outside pullcept, or correct the account's API key. Then restart the seat.")

// turnError is why a turn failed. The protocol spells its names in camel case, and
// the rollout with underscores.
type turnError struct {
	Message string
	// The info is a name, or an object whose one key is a name.
	Info      json.RawMessage `json:"codexErrorInfo"`
	SavedInfo json.RawMessage `json:"codex_error_info"`
}

// cause returns the name of the error in lower case, and its HTTP status or 0.
func (e *turnError) cause() (name string, status int) {
	info := []byte(strings.ToLower(strings.ReplaceAll(string(e.Info)+string(e.SavedInfo), "_", "")))
	if json.Unmarshal(info, &name) == nil {
		return name, 0
	}
	var named map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(info, &named) // an unknown shape leaves the message to go by
	for name, details := range named {
		return name, details.HTTPStatusCode
	}
	return "", 0
}

func (e *turnError) isUsageLimit() bool {
	name, _ := e.cause()
	return name == "usagelimitexceeded"
}

// transientErrors may be gone at the next try, unless their HTTP status says otherwise.
var transientErrors = []string{
	"serveroverloaded", "internalservererror", "ratelimitexceeded", "flexunavailable", "httpconnectionfailed",
	"responsestreamconnectionfailed", "responsestreamdisconnected", "responsetoomanyfailedattempts",
}

func (e *turnError) failure() seats.Failure {
	name, status := e.cause()
	failure := seats.Failure{Kind: adapt.FailureKind(status, e.Message), Detail: e.Message}
	switch {
	case status == 0 && slices.Contains(transientErrors, name):
		failure.Kind = seats.FailedOverload
	case name == "unauthorized", failure.Kind == seats.FailedSignIn:
		failure.Kind, failure.Cure = seats.FailedSignIn, signInCure
	}
	return failure
}

// report tells the seat of a turn that ended in this error.
func (e *turnError) report(link seats.Link, limits rateLimits) {
	if e.isUsageLimit() {
		link.Limited(limits.resetsAt(), false)
	} else {
		seats.ReportFailure(link, e.failure())
	}
}
