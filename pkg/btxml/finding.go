package btxml

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/source"
)

// Severity says how much a Finding matters.
type Severity string

// An Error keeps a tree from loading, or is sure to abort a run that comes to it.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Finding is something to tell the author of a file.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Code     string   `json:"code,omitempty"` // names a kind of warning or note
	Message  string   `json:"message"`
}

func (f Finding) String() string {
	pos := source.Pos{File: f.File, Line: f.Line}
	if f.Severity == Error {
		return pos.Errorf("%s", f.Message).Error()
	}
	return pos.Errorf("%s: %s [%s]", f.Severity, f.Message, f.Code).Error()
}

// Findings returns one Finding for each fault in err.
func Findings(err error) []Finding {
	var all findings
	all.addError(source.Pos{}, err)
	return all
}

type findings []Finding

func (l *findings) add(pos source.Pos, severity Severity, code, format string, args ...any) {
	*l = append(*l, Finding{pos.File, pos.Line, severity, code, fmt.Sprintf(format, args...)})
}

func (l *findings) errorf(pos source.Pos, format string, args ...any) {
	l.add(pos, Error, "", format, args...)
}

// addError adds the faults in err, and puts those with no place of their own at pos.
func (l *findings) addError(pos source.Pos, err error) {
	var errs source.Errors
	errs.Add(pos, err)
	for _, e := range errs {
		l.errorf(e.Pos, "%s", e.Cause)
	}
}

func (l findings) failed() bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Severity == Error })
}

func (l findings) errors() (errs source.Errors) {
	for _, f := range l {
		if f.Severity == Error {
			errs.Addf(source.Pos{File: f.File, Line: f.Line}, "%s", f.Message)
		}
	}
	return errs
}

// sorted orders l by place, and drops the repeats that come from using a subtree several times.
func (l findings) sorted() findings {
	slices.SortFunc(l, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(l)
}

// A suggester is source.Suggest on a budget, so that a file of many wrong names takes linear time.
type suggester struct{ compared int }

func (s *suggester) suggest(name string, known []string) string {
	if s.compared += len(known); s.compared > 200_000 {
		return ""
	}
	return source.Suggest(name, known)
}
