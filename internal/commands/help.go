package commands

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"pullcept/internal/i18n"
	"pullcept/tui/theme"
)

// helpPage is a page of --help. kong's own printer has English headings, and breaks
// lines only at spaces and without regard to the width of Japanese.
type helpPage struct {
	strings.Builder
	tr    i18n.Translator
	vars  kong.Vars
	width int
}

// kongHelpFlag is the help of the flag that kong adds, named here for the catalogue.
var kongHelpFlag = i18n.Msg("Show context-sensitive help.")

func printHelp(ctx *kong.Context, tr i18n.Translator) error {
	node := ctx.Selected()
	usage := ctx.Model.Name + ctx.Model.Summary()
	if node == nil {
		node = ctx.Model.Node
	} else {
		usage = ctx.Model.Name + " " + node.Summary()
	}
	ctx.Model.HelpFlag.OrigHelp = kongHelpFlag
	p := &helpPage{tr: tr, vars: ctx.Model.Vars(), width: helpWidth(ctx.Stdout)}
	p.WriteString(tr.T("Usage: %s", usage) + "\n")
	p.paragraph(tr.T(node.Help))
	p.paragraph(tr.T(node.Detail))
	if lines := examplesOf(node); len(lines) > 0 {
		p.WriteString("\n" + tr.T("Examples:") + "\n  " + strings.Join(lines, "\n  ") + "\n")
	}
	p.arguments(node)
	p.commands(node)
	p.flags(node)
	if len(node.Children) > 0 {
		p.paragraph(tr.T("Run \"%s <command> --help\" for more information on a command.", pathOf(node)))
	}
	_, err := io.WriteString(ctx.Stdout, p.String())
	return err
}

func helpWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if cols, _, err := term.GetSize(int(file.Fd())); err == nil && cols > 0 {
			return min(max(cols, 40), 100)
		}
	}
	return 80
}

// paragraph wraps text, but for its indented lines, which are to be copied.
func (p *helpPage) paragraph(text string) {
	if text == "" {
		return
	}
	p.WriteString("\n")
	for line := range strings.SplitSeq(text, "\n") {
		if code, indented := strings.CutPrefix(line, "\t"); indented {
			p.WriteString("    " + code + "\n")
		} else {
			p.WriteString(strings.Join(theme.Wrap(line, p.width), "\n") + "\n")
		}
	}
}

// helpRow is a command, an argument or a flag, and what it is for.
type helpRow struct{ name, text string }

// section prints rows in two columns. A long name has a line to itself.
func (p *helpPage) section(title string, rows []helpRow) {
	if len(rows) == 0 {
		return
	}
	column := 0
	for _, row := range rows {
		if len(row.name) <= p.width*3/8 {
			column = max(column, len(row.name))
		}
	}
	margin := strings.Repeat(" ", 2+column+4)
	p.WriteString("\n" + title + "\n")
	for _, row := range rows {
		p.WriteString("  " + row.name)
		if len(row.name) > column {
			p.WriteString("\n" + margin)
		} else {
			p.WriteString(margin[2+len(row.name):])
		}
		p.WriteString(strings.Join(theme.Wrap(row.text, p.width-len(margin)), "\n"+margin) + "\n")
	}
}

// describe translates the help of a flag or an argument, and then fills in its ${variables}.
func (p *helpPage) describe(value *kong.Value) string {
	if p.tr.T(value.OrigHelp) == value.OrigHelp {
		return value.Help
	}
	vars := p.vars.CloneWith(kong.Vars{"default": value.Default})
	return os.Expand(p.tr.T(value.OrigHelp), func(name string) string { return vars[name] })
}

func (p *helpPage) arguments(node *kong.Node) {
	var rows []helpRow
	for _, arg := range node.Positional {
		rows = append(rows, helpRow{arg.Summary(), p.describe(arg)})
	}
	p.section(p.tr.T("Arguments:"), rows)
}

func (p *helpPage) commands(node *kong.Node) {
	var titles []string
	groups := map[string][]helpRow{}
	for _, leaf := range node.Leaves(true) {
		title := p.tr.T("Commands:")
		if group := leaf.ClosestGroup(); group != nil && node.Parent == nil {
			title = p.tr.T(group.Title)
		}
		if groups[title] == nil {
			titles = append(titles, title)
		}
		groups[title] = append(groups[title], helpRow{leaf.Path(), p.tr.T(leaf.Help)})
	}
	for _, title := range titles {
		p.section(title, groups[title])
	}
}

func (p *helpPage) flags(node *kong.Node) {
	var rows []helpRow
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		short := "    "
		if flag.Short != 0 {
			short = "-" + string(flag.Short) + ", "
		}
		name := short + "--" + when(flag.Tag.Negatable != "", "[no-]") + flag.Name
		if !flag.IsBool() {
			name += "=" + flag.FormatPlaceHolder()
		}
		rows = append(rows, helpRow{name, p.describe(flag.Value)})
	}
	p.section(p.tr.T("Flags:"), rows)
}
