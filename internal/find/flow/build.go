package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// A builder makes the steps of one Func.
type builder struct {
	*locals
	fn    *Func
	block *Block
	label string // of the statement that comes next
	// ambient are clues that every call in the function has.
	ambient wait.Clues
	locked  bool // a mutex is held
}

// locals is what is known so far of the variables of a function. Its closures share it.
type locals struct {
	program  Program
	info     *types.Info
	clues    map[*types.Var]wait.Clues
	funcs    map[*types.Var]*Summary
	links    map[*types.Var][]link
	returned map[*ast.CallExpr][]link
	promises map[*types.Var]heldPromise
	// promiseEvents counts the promises that were made or awaited.
	promiseEvents int
}

// Build returns the steps of a function's body.
func Build(program Program, info *types.Info, signature *types.Signature, body *ast.BlockStmt) *Func {
	return newLocals(program, info).build(signature, body, 0)
}

// WaitOf returns the wait of a call of the func value e.
func WaitOf(program Program, info *types.Info, e ast.Expr) wait.Wait {
	b := &builder{locals: newLocals(program, info), fn: newFunc(nil)}
	b.block = b.fn.Body
	if f := b.eval(e).function; f != nil {
		return f.Wait
	}
	return wait.Wait{}
}

func newFunc(signature *types.Signature) *Func {
	return &Func{Body: &Block{}, signature: signature, writers: make(map[*types.Var][]*Step)}
}

func newLocals(program Program, info *types.Info) *locals {
	return &locals{
		program:  program,
		info:     info,
		clues:    make(map[*types.Var]wait.Clues),
		funcs:    make(map[*types.Var]*Summary),
		links:    make(map[*types.Var][]link),
		returned: make(map[*ast.CallExpr][]link),
		promises: make(map[*types.Var]heldPromise),
	}
}

func (l *locals) build(signature *types.Signature, body *ast.BlockStmt, ambient wait.Clues) *Func {
	f := newFunc(signature)
	b := &builder{locals: l, fn: f, ambient: ambient}
	b.inside(f.Body, func() { b.stmts(body.List) })
	return f
}

// inside adds block to the present one, with the steps that fill adds.
func (b *builder) inside(block *Block, fill func()) {
	block.Parent, block.first = b.block, len(b.fn.Steps)
	b.block = block
	locked := b.locked
	fill()
	if block.Exit != nil {
		b.locked = locked
	}
	b.block, block.end = block.Parent, len(b.fn.Steps)
}

func (b *builder) add(s *Step) *Step {
	s.Index, s.Block, s.locked = len(b.fn.Steps), b.block, b.locked
	b.fn.Steps = append(b.fn.Steps, s)
	for _, w := range s.Writes {
		s.Writes = append(s.Writes, b.throughLinks(w)...)
	}
	for _, w := range s.Writes {
		if writers := b.fn.writers[w.Root]; len(writers) == 0 || writers[len(writers)-1] != s {
			b.fn.writers[w.Root] = append(writers, s)
		}
	}
	return s
}

// typeOf is never nil, even in code that did not check.
func (b *builder) typeOf(e ast.Expr) types.Type {
	if t := b.info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (b *builder) stmts(list []ast.Stmt) {
	for _, s := range list {
		b.stmt(s)
	}
}

func (b *builder) stmt(s ast.Stmt) {
	label := b.label
	b.label = ""
	switch s := s.(type) {
	case *ast.BlockStmt:
		b.stmts(s.List)
	case *ast.LabeledStmt:
		b.label = s.Label.Name
		b.stmt(s.Stmt)
	case *ast.ExprStmt:
		b.exprStmt(s)
	case *ast.AssignStmt:
		b.assignStmt(s)
	case *ast.DeclStmt:
		b.declStmt(s)
	case *ast.IncDecStmt:
		b.assign(s, s.X, value{}, Update)
	case *ast.SendStmt:
		b.assign(s, s.Chan, b.eval(s.Value), Kept)
	case *ast.GoStmt:
		b.goStmt(s)
	case *ast.ReturnStmt:
		b.returnStmt(s)
	case *ast.BranchStmt:
		b.branchStmt(s)
	case *ast.IfStmt:
		b.ifStmt(s)
	case *ast.SwitchStmt:
		b.stmt(s.Init)
		b.cases(s, label, b.eval(s.Tag), s.Body)
	case *ast.TypeSwitchStmt:
		b.typeSwitch(s, label)
	case *ast.SelectStmt:
		b.selectStmt(s, label)
	case *ast.ForStmt:
		b.forStmt(s, label)
	case *ast.RangeStmt:
		b.rangeStmt(s, label)
	}
}

func (b *builder) exprStmt(s *ast.ExprStmt) {
	v := b.eval(s.X)
	v.markUnanswered(false)
	b.add(&Step{Node: s, Reads: v.reads})
	call, ok := ast.Unparen(s.X).(*ast.CallExpr)
	switch {
	case !ok:
	case b.neverReturns(call):
		b.leave(s, nil, &Exit{From: b.fn.Body, Fails: true})
	case b.isA("builder", receiverOf(call)):
		b.assign(s, receiverOf(call), v, Update) // the call is made for what it adds
	case b.drops(call):
		b.fn.Dropped = append(b.fn.Dropped, call)
	}
}

func (b *builder) goStmt(s *ast.GoStmt) {
	var v value
	for _, arg := range s.Call.Args {
		v.add(b.eval(arg))
	}
	step := &Step{Node: s, Reads: v.reads}
	if f := b.funcValue(s.Call.Fun, true); f != nil {
		step.started = f.Wait.Given(v.clues)
	}
	b.add(step)
}

func (b *builder) returnStmt(s *ast.ReturnStmt) {
	var v value
	for _, e := range s.Results {
		result := b.eval(e)
		if !isError(b.typeOf(e)) {
			b.fn.results |= result.clues
		}
		b.fn.promised = b.fn.promised.and(result.promise)
		v.add(result)
	}
	if len(s.Results) > 0 {
		b.fn.links = append(b.fn.links, b.linksOf(s.Results[0])...)
	} else {
		for named := range b.fn.signature.Results().Variables() {
			b.fn.results |= b.clues[named]
			b.fn.links = append(b.fn.links, b.links[named]...)
		}
	}
	fails := len(s.Results) > 0 && b.makesError(s.Results[len(s.Results)-1])
	if n := len(b.fn.Steps); len(s.Results) == 0 && n > b.block.first {
		fails = b.fn.Steps[n-1].fails && b.fn.Steps[n-1].Block == b.block // as in err = errors.New("x"); return
	}
	b.leave(s, v.reads, &Exit{From: b.fn.Body, Fails: fails})
}

func (b *builder) branchStmt(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		b.fn.Jumps = true
	}
	if s.Tok != token.BREAK && s.Tok != token.CONTINUE {
		return
	}
	for block := b.block; block.Parent != nil; block = block.Parent {
		_, isIf := block.Stmt.(*ast.IfStmt)
		fits := block.Loop != nil || s.Tok == token.BREAK && !isIf
		if fits && (s.Label == nil || s.Label.Name == block.label) {
			b.leave(s, nil, &Exit{From: block, Continues: s.Tok == token.CONTINUE})
			return
		}
	}
}

func (b *builder) leave(n ast.Node, reads []Place, exit *Exit) {
	b.fn.exits = append(b.fn.exits, b.add(&Step{Node: n, Reads: reads, Exit: exit}))
	if b.block.Exit == nil {
		b.block.Exit = exit
	}
}

// leaveWith ends the present block if all the branches, one of which must be taken, return.
func (b *builder) leaveWith(branches ...*Block) {
	stays := func(branch *Block) bool { return branch.Exit == nil || branch.Exit.From != b.fn.Body }
	if b.block.Exit == nil && !slices.ContainsFunc(branches, stays) {
		b.block.Exit = branches[0].Exit
	}
}
