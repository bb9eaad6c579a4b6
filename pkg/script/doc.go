// Package script holds values and the one expression language, which is BehaviorTree.CPP's with
// records, lists and calls added. docs/scripts.md describes it.
//
// A script goes through three stages:
//
//	Parse         text -> Script          the parser is in internal/lang/syntax
//	Script.Bind   Script -> Program       bind*.go; a Scope (scope.go) turns each name into a Var
//	Program.Eval  Program -> Value        eval.go for numbers; operators.go, compare.go, list.go,
//	                                      record.go, over.go and builtins.go for the rest
//
// A Program points straight at its Vars, so evaluating it looks no name up, and allocates only to
// make a string, list or record that differs from the last. limits.go makes sure that it ends.
//
// Value is in value.go, its conversions in convert.go, and its text and JSON forms in format.go.
// literal.go reads values from users' files.
package script
