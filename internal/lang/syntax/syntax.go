// Package syntax turns the text of a script into a tree of expressions (lex.go, parse.go), and cuts
// text such as "picked {sku}" into its plain parts and its expressions (text.go).
//
// Package script compiles the tree, and package infer works out its types without running it.
package syntax

// The limits on the text of a script.
const (
	MaxLength  = 128 << 10 // bytes
	MaxNesting = 256       // brackets and operators inside one another
)

// Kind is the form of an expression.
type Kind uint8

// The forms of expression, each with the fields of Expr that it uses.
const (
	Absent   Kind = iota // a bound of a slice that is left out
	Int                  // Int
	Unsigned             // Name is the decimal text of an integer from 2^63 to 2^64-1
	Float                // Float; also true and false
	String               // Name
	Name                 // Name
	Field                // Args[0].Name
	Index                // Args[0][Args[1]]
	Slice                // Args[0][Args[1]:Args[2]]
	List                 // [Args...]
	Record               // {Words[0]: Args[0], ...}
	Call                 // Name(Args...)
	Over                 // Name(Words[0] in Args[0], Args[1])
	Unary                // Name Args[0]
	Binary               // Args[0] Name Args[1]
	Chain                // Args[0] Words[0] Args[1] Words[1] Args[2]...
	Choice               // Args[0] ? Args[1] : Args[2]
	Assign               // Args[0] Name Args[1]
)

// An Expr is an expression.
type Expr struct {
	Kind   Kind
	Writes bool   // it has an assignment in it
	Calls  bool   // it has a call in it
	Text   string // as written
	Name   string // or the operator
	Int    int64
	Float  float64
	Args   []*Expr
	Words  []string
}

// IsSelection reports whether e takes a field or an item of something.
func (e *Expr) IsSelection() bool { return e.Kind == Field || e.Kind == Index }

// Selectors splits a.b[c] into a, and the expressions a.b and a.b[c].
func (e *Expr) Selectors() (base *Expr, selectors []*Expr) {
	count := 0
	for base = e; base.IsSelection(); base = base.Args[0] {
		count++
	}
	selectors = make([]*Expr, count)
	for i := count - 1; i >= 0; i-- {
		selectors[i], e = e, e.Args[0]
	}
	return base, selectors
}

// Walk calls visit for e and every expression in it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// IsPath reports whether text reads into an entry, as order.picks[i].sku and route[1:] do.
func IsPath(text string) bool {
	statements, err := Parse(text)
	if err != nil || len(statements) > 1 || statements[0].Writes {
		return false
	}
	base := statements[0]
	for base.IsSelection() || base.Kind == Slice {
		base = base.Args[0]
	}
	return base.Kind == Name && base != statements[0]
}
