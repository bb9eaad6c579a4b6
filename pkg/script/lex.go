package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenSymbol
	tokenName
	tokenLiteral
)

type token struct {
	kind  tokenKind
	text  string
	start int
	value Value // of a literal
}

var pairs = []string{"..", "&&", "||", "==", "!=", "<=", ">=", ":=", "+=", "-=", "*=", "/="}

const singles = "+-*/&|^~!<>=?:();.,[]"

// scan returns the first token at or after the offset from.
func scan(src string, from int) (token, error) {
	rest := strings.TrimLeftFunc(src[from:], unicode.IsSpace)
	t := token{start: len(src) - len(rest)}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
	case first == '\'' || first == '"':
		text, _, closed := strings.Cut(rest[1:], rest[:1])
		if !closed {
			return t, fmt.Errorf("the string has no closing %c", first)
		}
		t.kind, t.text, t.value = tokenLiteral, rest[:len(text)+2], String(text)
	case isDigit(rest[0]):
		var ok bool
		t.kind, t.text = tokenLiteral, rest[:numberLength(rest)]
		if t.value, ok = numberValue(t.text); !ok {
			return t, fmt.Errorf("%.40q is not a number", t.text)
		}
	case first == '@' || isNamePart(first):
		t.kind, t.text = tokenName, rest[:len(rest)-len(strings.TrimLeftFunc(rest[size:], isNamePart))]
		if t.text == "true" || t.text == "false" {
			t.kind, t.value = tokenLiteral, Float(truthNumber(t.text == "true"))
		}
	case len(rest) > 1 && slices.Contains(pairs, rest[:2]):
		t.kind, t.text = tokenSymbol, rest[:2]
	case strings.ContainsRune(singles, first):
		t.kind, t.text = tokenSymbol, rest[:1]
	default:
		return t, fmt.Errorf("unexpected %q", first)
	}
	return t, nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isHex(text string) bool { return strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") }

// numberLength takes in any letters and points after a number, so that 3x is one bad number.
func numberLength(text string) int {
	for i, r := range text {
		point := r == '.' && !strings.HasPrefix(text[i:], "..")
		sign := (r == '+' || r == '-') && !isHex(text) && (text[i-1] == 'e' || text[i-1] == 'E')
		if !point && !sign && !isNamePart(r) {
			return i
		}
	}
	return len(text)
}

func numberValue(text string) (Value, bool) {
	if isHex(text) {
		i, err := strconv.ParseInt(text[2:], 16, 64)
		return Int(i), err == nil
	}
	if _, fraction, found := strings.Cut(text, "."); found && (fraction == "" || !isDigit(fraction[0])) {
		return Value{}, false
	}
	return ParseNumber(text)
}
