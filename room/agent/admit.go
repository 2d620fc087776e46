package agent

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Admit signs a request in, or answers it with a refusal.
func Admit(h Host, w http.ResponseWriter, r *http.Request) (c Caller, token string, ok bool) {
	if fromWebPage(r) {
		http.Error(w, "requests from web pages are refused; send no Origin header", http.StatusForbidden)
		return Caller{}, "", false
	}
	if words := strings.Fields(r.Header.Get("Authorization")); len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		if c, ok := h.SignIn(words[1]); ok {
			return c, words[1], true
		}
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="pullcept"`)
	http.Error(w, "the token is missing, wrong or ended; get one with `pullcept token NAME` and send it as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	return Caller{}, "", false
}

// fromWebPage reports whether a request has an Origin other than this listener's own
// loopback address, which some client libraries send and where no page is served.
func fromWebPage(r *http.Request) bool {
	origin, ok := r.Header["Origin"]
	host := (&url.URL{Host: r.Host}).Hostname()
	loopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	return ok && (!loopback || origin[0] != "http://"+r.Host)
}
