package cell

import "bytes"

func (n *notation) parseBool(text []byte) (int64, fault) {
	switch {
	case containsFold(n.trueWords, text):
		return 1, none
	case containsFold(n.falseWords, text):
		return 0, none
	case len(n.trueWords) == 0 && (string(text) == "1" || equalFold(text, "true") || equalFold(text, "t") || equalFold(text, "y") || equalFold(text, "yes")):
		return 1, none
	case len(n.falseWords) == 0 && (string(text) == "0" || equalFold(text, "false") || equalFold(text, "f") || equalFold(text, "n") || equalFold(text, "no")):
		return 0, none
	}
	return 0, malformed
}

func containsFold(words []string, text []byte) bool {
	for _, word := range words {
		if bytes.EqualFold([]byte(word), text) {
			return true
		}
	}
	return false
}
