package vterm

import "sort"

const (
	// ScrollbackLines is how many lines are kept above the screen, at least. A
	// line counts once however often it wraps, so a narrow pane forgets nothing.
	ScrollbackLines = 10_000

	// maxScrollbackBytes bounds the scrollback when lines are endless or every
	// cell has a link. Plain text takes about a byte per character.
	maxScrollbackBytes = 16 << 20

	blockBytes = 16 << 10
	blockRows  = 256
)

// history is the scrollback: packed rows in blocks. It forgets a block at a
// time and fills it again, so a flood allocates nothing.
type history struct {
	blocks []*block
	end    int64 // the number that the next row gets
	lines  int   // rows that are not wrapped
	bytes  int   // the size of all blocks
}

type block struct {
	first int64
	data  []byte
	rows  []storedRow
	lines int
}

type storedRow struct {
	end     uint32 // in the block's data
	width   uint16
	wrapped bool
}

func (b *block) size() int { return cap(b.data) + 8*cap(b.rows) }

func (h *history) first() int64 {
	if len(h.blocks) == 0 {
		return h.end
	}
	return h.blocks[0].first
}

func (h *history) push(data []byte, width int, wrapped bool) {
	var b *block
	if len(h.blocks) > 0 {
		b = h.blocks[len(h.blocks)-1]
	}
	if b == nil || len(b.rows) == blockRows || len(b.data)+len(data) > cap(b.data) {
		b = h.grow(len(data))
	}
	b.data = append(b.data, data...)
	b.rows = append(b.rows, storedRow{uint32(len(b.data)), uint16(width), wrapped})
	h.end++
	if !wrapped {
		b.lines++
		h.lines++
	}
}

// grow adds a block with room for size bytes, after dropping those that are
// past the limits.
func (h *history) grow(size int) *block {
	var b *block
	for len(h.blocks) > 0 && h.overLimit() {
		b = h.blocks[0]
		h.blocks[0], h.blocks = nil, h.blocks[1:]
		h.lines -= b.lines
		h.bytes -= b.size()
	}
	size = max(size, blockBytes)
	if b == nil || cap(b.data) != size {
		b = &block{data: make([]byte, size), rows: make([]storedRow, blockRows)}
	}
	*b = block{first: h.end, data: b.data[:0], rows: b.rows[:0]}
	h.blocks = append(h.blocks, b)
	h.bytes += b.size()
	return b
}

// overLimit reports whether the oldest block is to be dropped.
func (h *history) overLimit() bool {
	return h.lines-h.blocks[0].lines >= ScrollbackLines || h.bytes > maxScrollbackBytes
}

// row returns row n, which must be kept. The data is valid until the next push.
func (h *history) row(n int64) ([]byte, storedRow) {
	b := h.blocks[sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].first > n })-1]
	i, start := n-b.first, uint32(0)
	if i > 0 {
		start = b.rows[i-1].end
	}
	return b.data[start:b.rows[i].end], b.rows[i]
}

func (h *history) line(n int64) Line {
	data, r := h.row(n)
	return Line{string(data), int(r.width), r.wrapped}
}

// endLine makes the newest row the last of its line.
func (h *history) endLine() {
	if len(h.blocks) == 0 {
		return
	}
	b := h.blocks[len(h.blocks)-1]
	if last := &b.rows[len(b.rows)-1]; last.wrapped {
		last.wrapped = false
		b.lines++
		h.lines++
	}
}

// pop takes back the newest row.
func (h *history) pop() Line {
	l := h.line(h.end - 1)
	last := len(h.blocks) - 1
	b := h.blocks[last]
	b.data, b.rows = b.data[:len(b.data)-len(l.data)], b.rows[:len(b.rows)-1]
	h.end--
	if !l.Wrapped {
		b.lines--
		h.lines--
	}
	if len(b.rows) == 0 {
		h.blocks = h.blocks[:last]
		h.bytes -= b.size()
	}
	return l
}

// clear forgets all rows. Their numbers are not used again.
func (h *history) clear() {
	*h = history{end: h.end}
}
