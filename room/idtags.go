package room

import (
	"encoding/binary"
	"io"
)

// idTags has a bit set for each hash in ids.bin. Nearly every id that is looked up is
// new, and a clear bit says so without a read of each table. With a million posts,
// one new id in five finds its bit set by another.
type idTags [1 << tagBits / 8]byte

// tagBits is how many of a hash's top bits choose its bit in idTags. A slot keeps more than
// that many, so readTags needs only the slots.
const tagBits = 22

func (t *idTags) place(hash uint64) (at *byte, bit byte) {
	n := hash >> (64 - tagBits)
	return &t[n/8], 1 << (n % 8)
}

func (t *idTags) add(hash uint64) {
	at, bit := t.place(hash)
	*at |= bit
}

// rulesOut reports whether no slot has this hash. Nil tags rule nothing out.
func (t *idTags) rulesOut(hash uint64) bool {
	if t == nil {
		return false
	}
	at, bit := t.place(hash)
	return *at&bit == 0
}

// readTags returns the tags of a file of this size, or nil if it cannot be read.
func readTags(f io.ReaderAt, size int64) *idTags {
	t, buf := new(idTags), make([]byte, longRead)
	for offset := firstTable.offset; offset < size; offset += longRead {
		slots := buf[:min(longRead, size-offset)]
		if _, err := f.ReadAt(slots, offset); err != nil {
			return nil
		}
		for ; len(slots) >= slotSize; slots = slots[slotSize:] {
			t.add(binary.LittleEndian.Uint64(slots))
		}
	}
	return t
}
