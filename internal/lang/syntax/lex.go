package syntax

import (
	"fmt"
	"math"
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
	value *Expr // of a literal
}

var pairs = []string{"..", "&&", "||", "==", "!=", "<=", ">=", ":=", "+=", "-=", "*=", "/="}

const singles = "+-*/&|^~!<>=?:();.,[]{}"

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
		t.kind, t.text, t.value = tokenLiteral, rest[:len(text)+2], &Expr{Kind: String, Name: text}
	case isDigit(rest[0]):
		t.kind, t.text = tokenLiteral, rest[:numberLength(rest)]
		t.value = number(t.text)
		if t.value == nil {
			return t, fmt.Errorf("%.40q is not a number", t.text)
		}
	case first == '@' || isNamePart(first):
		t.kind, t.text = tokenName, rest[:len(rest)-len(strings.TrimLeftFunc(rest[size:], isNamePart))]
		if t.text == "true" || t.text == "false" {
			t.kind, t.value = tokenLiteral, &Expr{Kind: Float}
		}
		if t.text == "true" {
			t.value.Float = 1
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

// number returns the literal that text spells, or nil.
func number(text string) *Expr {
	digits, base := text, 10
	if isHex(text) {
		digits, base = text[2:], 16
	}
	if u, err := strconv.ParseUint(digits, base, 64); err == nil {
		if u > math.MaxInt64 {
			return &Expr{Kind: Unsigned, Name: strconv.FormatUint(u, 10)}
		}
		return &Expr{Kind: Int, Int: int64(u)}
	}
	_, fraction, hasPoint := strings.Cut(text, ".")
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || base == 16 || strings.Contains(text, "_") || hasPoint && (fraction == "" || !isDigit(fraction[0])) {
		return nil
	}
	return &Expr{Kind: Float, Float: f}
}
