package keys

import (
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/text/width"
)

// otherLayouts turns what a Japanese input method or a Russian layout makes of a key into
// the key. н is left out: it is on the Y key, but whoever types it at a question means no.
var otherLayouts = strings.NewReplacer(strings.Fields(`
	あ a  い i  う u  え e  お o  ん n  ・ /  「 [  」 ]  、 ,  。 .  ー -  〜 ~  ” "
	й q  ц w  у e  к r  е t  г u  ш i  щ o  з p  х [  ъ ]  ф a  ы s  в d  а f
	п g  р h  о j  л k  д l  я z  ч x  с c  м v  и b  т n  ь m  б ,  ю .`)...)

// PlainName is Name for the same key on a Latin keyboard with no input method: ｙ is y.
func PlainName(k uv.Key) string {
	name := Name(k)
	last, size := utf8.DecodeLastRuneInString(name)
	if last <= unicode.MaxASCII {
		return name
	}
	plain := otherLayouts.Replace(width.Fold.String(string(unicode.ToLower(last))))
	switch {
	case plain == " ":
		plain = "space"
	case unicode.IsUpper(last):
		plain = strings.ToUpper(plain)
	}
	return name[:len(name)-size] + plain
}
