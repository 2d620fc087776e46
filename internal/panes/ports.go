package panes

import (
	"hash/crc32"
	"slices"
	"strconv"
	"sync"

	"pullcept/vterm"
)

// PortVariable holds the first of ten ports that no other seat or pane has, so that
// each can run its own server.
const PortVariable = "PULLCEPT_PORT"

// The ports lie below those that systems give to outgoing connections. There are more
// blocks than there can be seats and panes.
const (
	firstPort  = 20000
	blockSize  = 10
	portBlocks = 1000
)

// ports remembers who was given each block.
type ports struct {
	mu     sync.Mutex
	blocks [portBlocks]struct {
		owner string
		users int
	}
}

// WithPorts adds PortVariable to env, unless it is there. The ports are reserved until
// release. They follow from owner, so that a seat mostly has the same ones under the
// next host too, and a port that its set-up wrote into a file stays right.
func (l *List) WithPorts(env []string, owner string) (_ []string, release func()) {
	if env == nil || vterm.Getenv(env, PortVariable) != "" {
		return env, func() {}
	}
	p := &l.ports
	p.mu.Lock()
	defer p.mu.Unlock()
	n := p.choose(owner)
	p.blocks[n].owner = owner
	p.blocks[n].users++
	return append(slices.Clip(env), PortVariable+"="+strconv.Itoa(firstPort+n*blockSize)), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.blocks[n].users--
	}
}

// choose returns the owner's own block, else one that nobody has had, else one that is free again.
func (p *ports) choose(owner string) int {
	start := int(crc32.ChecksumIEEE([]byte(owner)) % portBlocks)
	free := start
	for i := range portBlocks {
		n := (start + i) % portBlocks
		switch block := p.blocks[n]; {
		case block.owner == owner || block.owner == "":
			return n
		case block.users == 0:
			free = n
		}
	}
	return free
}
