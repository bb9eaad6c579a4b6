package source

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Pos is a place in a file. Line counts from 1; 0 means the file as a whole.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an Error at p.
func (p Pos) Errorf(format string, args ...any) *Error {
	return &Error{Pos: p, Cause: fmt.Sprintf(format, args...)}
}

// An Error is a fault in a user's file.
type Error struct {
	Pos
	Cause string
}

// Error escapes what a terminal would act on, since a cause may quote the file.
func (e *Error) Error() string {
	text := e.Cause
	if e.File != "" {
		text = e.String() + ": " + text
	}
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&b, `\x%02x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Errors is every fault found in one pass, one per line.
type Errors []*Error

// Add appends err, if it is not nil. An error that has no place of its own is put at pos.
func (l *Errors) Add(pos Pos, err error) {
	if list, ok := errors.AsType[Errors](err); ok {
		*l = append(*l, list...)
	} else if one, ok := errors.AsType[*Error](err); ok {
		*l = append(*l, one)
	} else if err != nil {
		l.Addf(pos, "%v", err)
	}
}

// Addf appends an Error at pos.
func (l *Errors) Addf(pos Pos, format string, args ...any) {
	*l = append(*l, pos.Errorf(format, args...))
}

// Err returns l, or nil if it is empty.
func (l Errors) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l Errors) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
