package syntax

import (
	"fmt"
	"strings"

	"github.com/btexec/btexec/internal/lazy"
)

// A Piece is plain text, or the expression between a pair of braces.
type Piece struct {
	Text         string
	IsExpression bool
}

var recordStart = lazy.Regexp(`^\{\s*([\pL_][\pL\pN_]*|'[^']*'|"[^"]*")\s*:([^=:]|$)`)

// StartsRecord reports whether the opening brace of text is that of a record, as in {x: 1}.
func StartsRecord(text string) bool {
	return strings.Contains(text, ":") && recordStart().MatchString(text)
}

// SplitText cuts text in which {expression} is to be filled in, and a doubled brace stands for itself.
func SplitText(text string) ([]Piece, error) {
	var pieces []Piece
	var plain strings.Builder
	endPlain := func() {
		if plain.Len() > 0 {
			pieces = append(pieces, Piece{Text: plain.String()})
			plain.Reset()
		}
	}
	for rest := text; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}"):
			plain.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '{':
			end := closingBrace(rest)
			if end < 0 {
				return nil, fmt.Errorf("%.80q has a { with no }; write {{ for the character", text)
			}
			endPlain()
			pieces = append(pieces, Piece{Text: strings.TrimSpace(rest[1:end]), IsExpression: true})
			rest = rest[end+1:]
		default:
			plain.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	endPlain()
	return pieces, nil
}

// closingBrace returns the index of the brace that closes the one at the start of text, or -1.
func closingBrace(text string) int {
	var quote rune
	depth := 0
	for i, c := range text {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
