package executor

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/internal/runtime/data"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// Source is the parameters that say which tree to run.
type Source struct {
	TreeFile    string
	LeavesFiles []string
	DataFiles   []string
	MainTree    string
	// AnyMain is set if, where neither MainTree nor the file names a main tree, any will do.
	AnyMain bool
}

func (s Source) equal(other Source) bool {
	return s.TreeFile == other.TreeFile && s.MainTree == other.MainTree &&
		slices.Equal(s.LeavesFiles, other.LeavesFiles) && slices.Equal(s.DataFiles, other.DataFiles)
}

// A Program is a tree that is ready to run.
type Program struct {
	Tree    *bt.Tree
	Catalog *leaves.Catalog // that Tree was built from
	Name    string          // the main tree's ID, or else its file's name

	Definition *btxml.Definition // nil for a tree that was built in Go

	advice   []btxml.Finding // what `btexec check` would say of it
	said     map[btxml.Finding]bool
	asLoaded []byte // the tree's state before any run

	id, file    string // the tree's ID in Definition, and the file that was read
	chosenAs    string // what a Director asked for; "" for the tree that the parameters name
	guessed     bool   // nothing names a main tree, so this one only holds the place
	fingerprint string // under state_file
	mentioned   []*bt.Entry
	data        data.Entries
	onLoop      *func(func()) // how Catalog's Go nodes reach the loop while a tree is being built
}

// source returns the parameters as they are, or as a batch would make them.
func (e *Executor) source(batch []ros.Setting) Source {
	get := func(name string) any {
		for _, s := range slices.Backward(batch) {
			if s.Name == name {
				return s.Value
			}
		}
		return e.node.Params().Get(name)
	}
	files := func(name string) []string {
		// `ros2 launch` cannot pass an empty list, only a list of one empty text.
		return slices.DeleteFunc(slices.Clone(get(name).([]string)), func(f string) bool { return f == "" })
	}
	return Source{
		TreeFile: get("tree_file").(string), MainTree: get("main_tree").(string),
		LeavesFiles: files("leaves_files"), DataFiles: files("data_files"),
		AnyMain: e.director != nil && e.director.choosesTrees,
	}
}

// A loading is a tree on its way from files, which touches nothing that is running.
type loading struct {
	load     func(*leaves.Catalog, Source) (*Program, error)
	catalog  *leaves.Catalog
	source   Source
	supplied map[string]script.Value // the entries that parameters or goals will write, for the advice
	kept     bool                    // its runs go to state_file
	anyInput bool                    // a goal may write any other too
	library  *Program                // if set, the tree is built from its files, as they were read

	program *Program // nil if there is no tree to load
	err     error
}

func (e *Executor) newLoading(batch []ros.Setting) *loading {
	l := &loading{load: e.options.Load, source: e.source(batch), supplied: map[string]script.Value{}, kept: e.keeper.store != nil}
	for _, s := range slices.Concat(e.blackboard.given, entriesIn(batch)) {
		l.supplied[s.Name] = script.Value{}
	}
	if e.director != nil {
		l.anyInput = e.director.suppliesInputs
		for _, key := range e.director.keys {
			l.supplied[key] = script.Value{}
		}
	}
	l.catalog, l.err = NewCatalog(e.options.Types, e.options.Extensions)
	return l
}

// work is a ros.Work, so that reading and building a large tree holds up no cancel.
func (l *loading) work(onLoop func(func())) {
	if l.err != nil {
		return
	}
	if l.library != nil {
		l.buildFromLibrary(onLoop)
	} else {
		l.read(onLoop)
	}
	program := l.program
	if program == nil || l.err != nil {
		return
	}
	if l.kept {
		program.fingerprint = fingerprint(program.Tree)
	}
	program.asLoaded = program.Tree.Save(nil)
	program.data.Fill(program.Tree.Blackboard())
	if l.anyInput {
		for _, entry := range program.mentioned {
			l.supplied[entry.Key] = script.Value{}
		}
	}
	if program.Definition != nil {
		program.advice = program.Definition.Advice(program.Tree, l.supplied)
	}
}

func (l *loading) read(onLoop func(func())) {
	buildOnLoop(l.catalog.Nodes, &onLoop)
	entries, dataErr := data.Load(l.source.DataFiles)
	l.program, l.err = l.load(l.catalog, l.source)
	if dataErr != nil {
		l.err = errors.Join(l.err, dataErr)
	}
	if l.program != nil {
		l.program.data, l.program.onLoop = entries, &onLoop
	}
}

func (l *loading) buildFromLibrary(onLoop func(func())) {
	*l.library.onLoop = onLoop
	l.program, l.err = NewProgram(l.library.Catalog, l.library.Definition, l.source.MainTree)
	if l.err == nil {
		l.program.data = l.library.data
	}
}

// buildOnLoop makes the extensions' nodes be built on the loop's goroutine, since their Build
// functions may use the ROS node.
func buildOnLoop(nodes *bt.Registry, onLoop *func(func())) {
	for _, m := range nodes.Manifests() {
		if m.Builtin() || m.Build == nil {
			continue
		}
		relayed := *m
		relayed.Build = func(b *bt.Builder) (behavior bt.Behavior, err error) {
			(*onLoop)(func() { behavior, err = m.Build(b) })
			return behavior, err
		}
		nodes.Replace(&relayed)
	}
}

// loadInBackground loads the tree that the parameters name, which stand still until loaded has returned.
func (e *Executor) loadInBackground(loaded func(*loading)) error {
	return e.node.Params().Hold(func(release func()) {
		l := e.newLoading(nil)
		e.node.Background(l.work, func() {
			loaded(l)
			release()
		})
	})
}

// configure installs the first tree. Unlike a later one, it must fit every blackboard.KEY.
func (e *Executor) configure(l *loading) error {
	if l.err != nil {
		return l.err
	}
	if err := checkEntries(l.program, e.blackboard.given); err != nil {
		return err
	}
	e.configured = true
	e.install(l.program, nil)
	return nil
}

// Reload reads the files again. If they are faulty, done gets the reason and the old tree runs on.
// Otherwise done is called as Stop does.
func (e *Executor) Reload(done func(error)) {
	err := e.loadInBackground(func(l *loading) {
		switch {
		case !e.configured || e.exit.stage != living:
			done(errors.New("the node is not configured"))
		case l.err != nil:
			done(l.err)
		case l.program == nil:
			done(errors.New("there is no tree to reload; set the parameter tree_file"))
		default:
			e.replace(l.program, done)
		}
	})
	if err != nil {
		done(err)
	}
}

// replace stops the old tree and puts a new one in its place, which starts once the old one's goals
// have ended, if the old one was running or autostart says so.
func (e *Executor) replace(program *Program, done func(error)) {
	hadRun, wasPaused := e.run.exists(), e.Paused()
	e.Stop("the tree was replaced", done)
	e.afterCleanUps(func() { e.takeOver(program, nil) })
	if !hadRun || e.starter == byDirector {
		e.autostart()
		return
	}
	e.warn(e.Start())
	if wasPaused {
		e.warn(e.run.pause())
		e.operatorHolds = true
	}
}

// takeOver installs a program. If it had to wait for the old tree's clean-ups, a run may have been
// asked for since, which becomes a run of the new one.
func (e *Executor) takeOver(program, before *Program) {
	if program == nil && e.run.exists() {
		e.Stop("the tree was unloaded", nil)
	}
	e.install(program, before)
	if e.run.state == Waiting {
		e.beginWaiting(0)
	}
}

// install makes a program, which may be nil, the loaded one. No run is underway, and no clean-up.
// A program
// that a Director has chosen takes the root entries of the one before it; any other is the library.
func (e *Executor) install(program, before *Program) {
	if before == nil && (program == nil || program.chosenAs == "") {
		e.library = program
	}
	e.program, e.gate = program, gate{}
	e.run.last.decider, e.status.changed = nil, true
	e.diagnostics.treeChanged(e.Tree())
	e.blackboard.fill(program)
	if before != nil {
		copyEntries(program.Tree.Blackboard(), before.Tree.Blackboard())
	}
	e.runtime.Install(e.Tree())
	for _, h := range e.hooks {
		if h.Loaded != nil {
			h.Loaded(e.Tree())
		}
	}
	if program == nil {
		return
	}
	program.Tree.OnLog(e.logMessage)
	for _, finding := range program.advice {
		if e.library != nil && e.library.alreadySaid(finding) {
			continue
		}
		if finding.Severity == btxml.Note {
			e.log.Info(finding.String())
		} else {
			e.log.Warn(finding.String())
		}
	}
}

// alreadySaid keeps the advice on a file from being logged again for each tree that a goal chooses.
func (p *Program) alreadySaid(finding btxml.Finding) bool {
	const most = 10_000
	if p.said == nil {
		p.said = map[btxml.Finding]bool{}
	}
	if p.said[finding] || len(p.said) >= most {
		return true
	}
	p.said[finding] = true
	return false
}
