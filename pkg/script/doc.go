// Package script holds values and the one expression language, which is BehaviorTree.CPP's with
// fields, indexes, lists and calls added. docs/scripts.md describes it.
//
// A script goes through three stages:
//
//	Parse         text -> Script          lex.go, parse.go
//	Script.Bind   Script -> Program       bind.go; a Scope (scope.go) turns each name into a Var
//	Program.Eval  Program -> Value        eval.go, operators.go, builtins.go
//
// A Program points straight at its Vars, so evaluating it looks nothing up, and allocates only to
// make a new string or list. Value is in value.go, its conversions in convert.go, and its text and
// JSON forms in format.go.
package script
