package editor

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// MenuName is that of the context menu among the page's menus.
const MenuName = "context"

// menu is the context menu, or with only the offers the choice of what a dragged edge means.
type menu struct {
	x, y       float64
	offers     []protocol.Offer
	onlyOffers bool
}

func (p *Panel) show(m menu) {
	p.menu, p.hadLayer = m, true
	p.s.SetMenu(MenuName)
}

// OpenMenu opens the context menu at a pixel of the canvas, once it is known what can be done to the selection.
func (p *Panel) OpenMenu(x, y float64) {
	if p.ready() {
		session.Ask(p.s, protocol.ListOffers, p.links.Picked(), func(offers []protocol.Offer) {
			p.show(menu{x, y, offers, false})
		})
	}
}

// Connect makes the edit that a dragged edge means, and asks if it may mean several.
func (p *Panel) Connect(wire protocol.Wire, x, y float64) {
	session.Ask(p.s, protocol.ListWires, wire, func(offers []protocol.Offer) {
		if len(offers) == 1 {
			p.build(offers[0].Edit)
		} else if len(offers) > 1 {
			p.show(menu{x, y, offers, true})
		}
	})
}

func (p *Panel) contextMenu() g.Node {
	if p.s.OpenMenu() != MenuName {
		return nil
	}
	items := g.Map(p.menu.offers, func(offer protocol.Offer) g.Node {
		return w.Item(offer.Label, "", w.By(p.build, offer.Edit))
	})
	if !p.menu.onlyOffers {
		items = p.items(items)
	}
	at := strconv.Itoa(int(p.menu.x)) + " " + strconv.Itoa(int(p.menu.y))
	return w.Div("menu-holder at-pointer", h.ID("context-menu"), w.Backdrop(),
		w.Div("menu "+MenuName, w.Role("group", "Edit"), h.Data("keys", "menu"), h.Data("at", at), items))
}

func (p *Panel) items(offers g.Group) g.Group {
	picked := p.links.Picked()
	handle, count := near(picked), len(picked.Handles)
	isOp := count > 1 || count == 1 && handle.Value == 0
	what := w.Choose(count > 1, " "+w.Plural(count, "op"), "")
	op := p.s.Inspect().Value
	return g.Group{
		w.Item("Add an op…", "Space", p.AddOp),
		w.Item("Add a constant…", "", p.AddConstant),
		g.If(!isOp && !handle.Argument, g.Group{
			w.Item("Add an argument…", "", p.AddArgument),
			w.Item("Add a function…", "", p.AddFunction),
		}),
		g.If(len(offers) > 0 || handle.Argument, h.Hr()),
		g.If(count == 1 && isOp && op.Op == handle.Op && len(op.Results) > 0 && len(op.Results[0].Ends) > 0,
			w.Item("Insert an op after it…", "", w.By(p.Insert, op))),
		g.If(count == 1 && handle.Argument, w.Item("Change the argument…", "", w.By(p.ChangeArgument, handle.Value))),
		offers,
		g.If(isOp || p.copied.Text != "", h.Hr()),
		g.If(isOp, g.Group{w.Item("Cut"+what, "Ctrl+X", p.Cut), w.Item("Copy"+what, "Ctrl+C", p.Copy)}),
		g.If(p.copied.Text != "", w.Item("Paste", "Ctrl+V", p.Paste)),
		g.If(isOp, w.Item("Delete"+what, "Delete", p.Delete)),
		g.If(!isOp && !handle.Argument && picked.Step == 0 && p.s.CanBuildInPlace(), g.Group{
			h.Hr(),
			w.CheckItem("Edits change the input's text", p.s.Plan().InPlace, func() {
				p.s.SetMenu("")
				p.s.ToggleInPlace()
			}),
		}),
	}
}
