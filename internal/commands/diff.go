package commands

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"pullcept/internal/review"
)

type seatDiffCmd struct {
	seatArg
	Stat        bool `help:"List the files with their counts of lines, in place of the patch."`
	Uncommitted bool `help:"Leave out what is committed."`
	JSON        bool `help:"Print the list of files as a JSON array."`
}

func (cmd *seatDiffCmd) Run(c *Call) error {
	checkout, err := cmd.checkout(c)
	if err != nil {
		return err
	}
	changes := review.Changes{Files: []*review.File{}}
	leftOut, err := checkout.Diff(c.Ctx, review.Scope{Uncommitted: cmd.Uncommitted}, func(patch []byte) error {
		if !cmd.Stat && !cmd.JSON {
			return writePatch(c.Out, patch)
		}
		file, err := review.Parse(patch)
		if err == nil {
			file.Lines = nil
			changes.Files = append(changes.Files, file)
		}
		return err
	})
	if leftOut > 0 {
		c.note(c.Tr.N(leftOut, "%d new file is left out", "%d new files are left out", leftOut))
	}
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return c.JSON(changes.Files)
	case len(changes.Files) > 0:
		return c.printStat(changes)
	}
	return nil
}

// checkout returns the seat's, or else the worktree that it has left.
func (cmd *seatDiffCmd) checkout(c *Call) (review.Checkout, error) {
	seat, noSeat := c.findSeat(cmd.Name, cmd.Topic)
	if noSeat == nil {
		return c.Session.Checkout(seat)
	}
	topic, err := c.existingTopic(cmd.Topic)
	if err != nil {
		return review.Checkout{}, noSeat
	}
	account, _ := c.Session.FindAccount(cmd.Name, topic) // noSeat tells of an unknown one
	kept, err := c.Session.KeptCheckout(topic.ID(), account.ID)
	if err != nil {
		return review.Checkout{}, noSeat
	}
	return kept, nil
}

func (c *Call) printStat(changes review.Changes) error {
	var rows [][]string
	for _, f := range changes.Files {
		path := when(f.OldPath != "", review.ShowPath(f.OldPath)+" => ") + review.ShowPath(f.Path)
		counts := fmt.Sprintf("+%d -%d", f.Added, f.Removed)
		if f.Binary {
			counts = c.Tr.T("binary")
		}
		rows = append(rows, []string{f.Change.Letter(), path, counts})
	}
	added, removed := changes.Totals()
	return c.table(append(rows, []string{"", c.Tr.N(len(rows), "%d file", "%d files", len(rows)), fmt.Sprintf("+%d -%d", added, removed)}))
}

// writePatch spells out the characters that a terminal would obey. All other bytes
// stay as they are, so that `git apply` takes a patch with CRLF or in any encoding.
func writePatch(w io.Writer, patch []byte) error {
	var out bytes.Buffer
	for len(patch) > 0 {
		r, size := utf8.DecodeRune(patch)
		isLayout := r == '\n' || r == '\t' || r == '\f' || bytes.HasPrefix(patch, []byte("\r\n"))
		if r < ' ' && !isLayout || isControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.Write(patch[:size])
		}
		patch = patch[size:]
	}
	_, err := out.WriteTo(w)
	return err
}
