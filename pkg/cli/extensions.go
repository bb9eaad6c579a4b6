package cli

import (
	"github.com/btexec/btexec/internal/nav2"
	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/internal/runtime/serve"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// extensions returns the stock extensions and then the app's, for one executor.
func (app *App) extensions() []executor.Extension {
	frames := tf.New()
	list := []executor.Extension{
		frames.Extension(),
		nav2.Extension(frames),
		// stock extensions
		{Register: app.registerNodes},
	}
	if app.Extensions != nil {
		list = append(list, app.Extensions()...)
	}
	return append(list, serve.Extension()) // last, since its expressions may call the others' functions
}

// registerNodes lets the app's nodes take the place of any with the same tags.
func (app *App) registerNodes(catalog *leaves.Catalog) error {
	for _, m := range app.Nodes {
		catalog.Nodes.Replace(m)
	}
	return nil
}

// emptyCatalog returns every node that is written in Go, and no declared leaf.
func (app *App) emptyCatalog() (*leaves.Catalog, error) {
	return executor.NewCatalog(rosmsg.Default(), app.extensions())
}
